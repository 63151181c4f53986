export * from './codecs';
export * from './key-value-store';
export * from './partition-store';
export * from './rocks-store';
export { positionOf } from './table/directories';
export type { Filing } from './table/grouping';
export * from './table/table';
