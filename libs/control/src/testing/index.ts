export * from './test-control';
