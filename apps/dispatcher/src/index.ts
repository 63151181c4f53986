export * from './dispatcher';
export * from './sender';
export * from './webhook';
