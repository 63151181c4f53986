export * from './publisher';
export type { RefusedRecord } from './rejection';
export * from './request-decoder';
