export * from './commands';
export * from './rows';
export * from './trigger';
export * from './trigger-id';
