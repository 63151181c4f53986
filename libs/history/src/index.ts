export * from './cluster-history';
export * from './groups';
export * from './history';
export * from './parts';
export * from './questions';
export * from './statistics';
export * from './tally';
