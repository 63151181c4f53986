export * from './api.module';
export type * from './auth/callers';
export * from './auth/configured-callers';
export * from './http/create-http-app';
