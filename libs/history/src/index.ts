export * from './figures';
export * from './filters';
export type * from './history';
export * from './timeline';
