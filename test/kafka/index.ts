export type { KafkaSecurity } from './broker-properties';
export * from './certificate';
export * from './cluster';
export { HOW_TO_GET_TOOLS, kafkaClassPath, missingTools } from './jars';
export { freePort } from './ports';
export * from './shared-brokers';
