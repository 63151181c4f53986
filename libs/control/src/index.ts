export * from './caller-admin';
export * from './control';
export * from './control-topic';
export * from './credential-store';
export * from './errors';
export { recordOf } from './fold';
export * from './paced';
export * from './sealer';
