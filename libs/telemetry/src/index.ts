export * from './create-logger';
export * from './histogram';
export * from './metrics';
export * from './tracing/tracer';
