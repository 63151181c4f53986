export * from './apply/apply-parser';
export * from './apply/apply.schemas';
export * from './audit';
export { base64Schema, textSchema } from './bytes.schemas';
export * from './caller.schemas';
export * from './caller-settings';
export * from './cluster.schemas';
export * from './credentials/credential-parser';
export * from './credentials/credential.schemas';
export * from './cron-parser';
export * from './field-names';
export {
  idempotencyKeySchema,
  keySchema,
  nameSchema,
  scheduleNameSchema,
  tagSchema,
  topicRuleSchema,
  topicSchema,
  triggerIdSchema,
} from './field.schemas';
export * from './fingerprints';
export * from './header-parser';
export * from './idempotency-key';
export * from './query-flag';
export * from './incidents/bulk-parser';
export * from './incidents/bulk.schemas';
export * from './incidents/notice-parser';
export * from './incidents/notice.schemas';
export * from './intake-parser';
export { expectOneJsonValue } from './json/body-reader';
export { JsonScanner } from './json/json-scanner';
export * from './limits';
export { NAMED_SCHEMAS } from './openapi/components';
export * from './openapi/document';
export type * from './openapi/openapi.types';
export { type Payload, PAYLOAD_FIELDS, renderWithPayload } from './payload';
export { parsePatch } from './patch-parser';
export * from './problem';
export * from './pull/pull-parser';
export * from './pull/pull-view';
export * from './pull/pull.schemas';
export * from './queue.schemas';
export * from './queue-settings';
export * from './region-parser';
export { REGION_HEADER } from './region.schemas';
export {
  checkBatchItem,
  parseBatch,
  parseKey,
  parseTrigger,
  parseUpsert,
  readTrigger,
} from './request-parser';
export * from './request.schemas';
export * from './response.schemas';
export * from './routes';
export {
  expectNoFields,
  parseBackfill,
  parseSchedule,
  parseScheduleBatch,
  parseScheduleName,
} from './schedule-parser';
export * from './schedule-change';
export * from './schedule-list';
export * from './schedule-problems';
export * from './schedule.schemas';
export * from './schedule-response.schemas';
export * from './schedule-view';
export { parseName } from './settings-reader';
export { chosenPartitionOf, problemOfTarget } from './targets';
export type { ChosenPartition } from './targets/target-contract';
export { noSuchPartition } from './targets/topic/contract';
export { MASKED_VALUE } from './targets/headers';
export * from './targets/sqs/fields';
export * from './targets/topic/fields';
export { problemOfUrl } from './targets/webhook/contract';
export * from './targets/webhook/fields';
export * from './time';
export * from './traceparent';
export * from './trigger-problems';
export type * from './trigger-request';
export {
  attemptViewOf,
  registrationViewOf,
  renderTrigger,
  lineageViewOf,
  triggerViewOf,
} from './trigger-view';
export { allOf, type Warned, warnedOf, type Warning } from './warnings';
