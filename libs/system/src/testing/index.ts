export * from './manual-clock';
export * from './seeded-random';
export * from './test-host';
