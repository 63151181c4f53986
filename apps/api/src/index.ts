export * from './api.module';
export type * from './auth/jwt-settings';
export * from './http/create-http-app';
export type * from './intake/intake-context';
export * from './intake/start-intake';
