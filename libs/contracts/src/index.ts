export * from './caller.schemas';
export * from './caller-settings';
export * from './cancel-parser';
export * from './field-names';
export {
  idempotencyKeySchema,
  keySchema,
  nameSchema,
  tagSchema,
  topicRuleSchema,
  topicSchema,
  triggerIdSchema,
} from './field.schemas';
export * from './fingerprint';
export * from './idempotency-key';
export * from './intake-parser';
export { expectOneJsonValue } from './json/body-reader';
export * from './limits';
export { NAMED_SCHEMAS } from './openapi/components';
export * from './openapi/document';
export type * from './openapi/openapi.types';
export { parsePatch } from './patch-parser';
export * from './problem';
export * from './queue.schemas';
export * from './queue-settings';
export * from './registration';
export { parseBatch, parseKey, parseTrigger, parseUpsert } from './request-parser';
export * from './request.schemas';
export * from './response.schemas';
export { parseName } from './settings-reader';
export * from './target-guard';
export * from './target.schemas';
export * from './time';
export * from './trigger-problems';
export type * from './trigger-request';
export * from './trigger-view';
