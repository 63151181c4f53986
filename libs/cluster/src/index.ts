export * from './cluster-gateway';
export * from './gateway';
export * from './internal-calls';
export * from './owner-line';
export * from './owner-questions';
