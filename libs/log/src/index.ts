export * from './embedded';
export * from './errors';
export * from './group';
export * from './kafka';
export * from './log';
