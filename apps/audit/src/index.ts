export * from './auditor';
