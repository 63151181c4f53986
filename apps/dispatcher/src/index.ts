export * from './bulkheads';
export * from './dispatcher';
export * from './sender';
export * from './webhook';
export type * from './caller-book';
