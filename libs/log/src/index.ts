export * from './embedded';
export * from './errors';
export * from './foreign';
export * from './group';
export * from './kafka';
export * from './log';
export * from './partitioner';
