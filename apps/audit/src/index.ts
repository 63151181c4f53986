export * from './auditor';
export type * from './projection';
export * from './public-events/public-events';
