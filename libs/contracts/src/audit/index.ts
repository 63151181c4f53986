export * from './audit-response.schemas';
export * from './figure.schemas';
