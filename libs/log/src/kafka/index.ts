export * from './assignor';
export * from './kafka-log';
export * from './kafka-settings';
export { topicSettings } from './topic-settings';
