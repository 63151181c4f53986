export * from './api.module';
export type * from './auth/jwt-settings';
export * from './http/create-http-app';
