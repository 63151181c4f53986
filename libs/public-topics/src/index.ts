export * from './asyncapi/document';
export type { OutputTopic, PublicRecord } from './public-record';
export * from './public-schemas';
export * from './publisher';
export { RegistryUnavailableError } from './registry/errors';
export { Registry } from './registry/registry';
export type * from './registry/registry-settings';
export { type RefusedRecord, rejectionOf } from './rejection';
export * from './request-decoder';
