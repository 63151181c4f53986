export * from './archive/archive';
export * from './auditor';
export * from './incidents';
export * from './projection';
export * from './public-events/public-events';
export * from './history/history-service';
export { openHistoryThread } from './history/history-thread';
