export * from './conformance';
export * from './records';
