export * from './archive/archive';
export * from './auditor';
export type * from './projection';
export * from './public-events/public-events';
export * from './history/historian';
export { openHistoryThread } from './history/history-thread';
