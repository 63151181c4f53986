export * from './config';
export { devSecretsIn } from './dev-secrets';
export * from './load-config';
export * from './options';
