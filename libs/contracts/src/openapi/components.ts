import { z } from 'zod';
import * as apply from '../apply/apply.schemas';
import * as audit from '../audit/audit-response.schemas';
import * as figures from '../audit/figure.schemas';
import { bulkReplayRequestSchema } from '../audit/filter.schemas';
import * as callers from '../caller.schemas';
import { clusterSchema, dutySchema, upgradedSchema } from '../cluster.schemas';
import * as credentials from '../credentials/credential.schemas';
import { fingerprintsRequestSchema, fingerprintsSchema } from '../fingerprints';
import * as bulk from '../incidents/bulk.schemas';
import * as notices from '../incidents/notice.schemas';
import { problemSchema } from '../problem';
import * as pull from '../pull/pull.schemas';
import * as queues from '../queue.schemas';
import * as requests from '../request.schemas';
import * as responses from '../response.schemas';
import * as scheduleResponses from '../schedule-response.schemas';
import * as schedules from '../schedule.schemas';
import { sqsTargetSchema } from '../targets/sqs/fields';
import { kafkaTargetSchema, listedHeaderSchema } from '../targets/topic/fields';
import { warningSchema } from '../warnings';
import type { JsonSchema } from './openapi.types';

export const NAMED_SCHEMAS = {
  TriggerRequest: requests.triggerRequestSchema,
  KafkaTarget: kafkaTargetSchema,
  SqsTarget: sqsTargetSchema,
  Retry: requests.retrySchema,
  Registered: responses.registeredSchema,
  UndecidedRegister: responses.undecidedRegisterSchema,
  BatchRequest: requests.batchRequestSchema,
  BatchItem: requests.batchItemSchema,
  BatchResponse: responses.batchResponseSchema,
  BatchAccepted: responses.batchAcceptedSchema,
  BatchFailed: responses.batchFailedSchema,
  FingerprintsRequest: fingerprintsRequestSchema,
  Fingerprints: fingerprintsSchema,
  Trigger: responses.triggerViewSchema,
  Failure: responses.failureSchema,
  RejectedTrigger: responses.rejectedViewSchema,
  TriggerChange: requests.patchRequestSchema,
  Updated: responses.updatedSchema,
  Undecided: responses.undecidedSchema,
  CancelTagRequest: bulk.cancelRequestSchema,
  RetargetRequest: bulk.retargetRequestSchema,
  Retargeted: bulk.retargetedSchema,
  BulkUndecided: bulk.bulkUndecidedSchema,
  BulkJob: bulk.bulkJobSchema,
  BreakerResetRequest: bulk.breakerResetRequestSchema,
  BreakerReset: bulk.breakerResetSchema,
  NoticesRequest: notices.noticesRequestSchema,
  Notices: notices.noticesViewSchema,
  NoticesDeleted: notices.noticesDeletedSchema,
  Notice: notices.noticeSchema,
  ApplyRequest: apply.applyRequestSchema,
  Applied: apply.appliedSchema,
  Change: apply.changeSchema,
  TagCancelled: responses.tagCancelledSchema,
  Purged: responses.purgedSchema,
  Cancelled: responses.cancelledSchema,
  CancelAccepted: responses.cancelAcceptedSchema,
  TriggerList: audit.triggerListSchema,
  TriggerEvents: audit.triggerEventsSchema,
  TriggerEvent: audit.triggerEventSchema,
  Replayed: audit.replayedSchema,
  Stats: figures.statsSchema,
  Activity: figures.activitySchema,
  Step: figures.stepSchema,
  Lateness: figures.latenessSchema,
  DestinationList: figures.destinationListSchema,
  Destination: figures.destinationViewSchema,
  DeadLetterList: audit.deadLetterListSchema,
  AllDeadLetters: audit.allDeadLettersSchema,
  DeadLetterGroups: audit.deadLetterGroupsSchema,
  DeadLetterGroup: audit.deadLetterGroupSchema,
  BulkReplayRequest: bulkReplayRequestSchema,
  BulkReplayed: audit.bulkReplayedSchema,
  BulkReplayUndecided: audit.bulkReplayUndecidedSchema,
  Identity: audit.identitySchema,
  ScheduleRequest: schedules.scheduleRequestSchema,
  ScheduleChange: schedules.scheduleChangeSchema,
  Schedule: scheduleResponses.scheduleViewSchema,
  ScheduleList: scheduleResponses.scheduleListSchema,
  ScheduleState: scheduleResponses.scheduleStateSchema,
  ScheduleDeleted: scheduleResponses.scheduleDeletedSchema,
  ScheduleBatchRequest: schedules.scheduleBatchSchema,
  ScheduleItem: schedules.scheduleItemSchema,
  ScheduleBatchResponse: scheduleResponses.scheduleBatchResponseSchema,
  ScheduleAccepted: scheduleResponses.scheduleAcceptedSchema,
  ScheduleUndecided: scheduleResponses.scheduleUndecidedSchema,
  BackfillRequest: schedules.backfillRequestSchema,
  Backfilled: scheduleResponses.backfilledSchema,
  CronPreviewRequest: schedules.cronPreviewRequestSchema,
  CronPreview: scheduleResponses.cronPreviewSchema,
  QueueRequest: queues.queueRequestSchema,
  Queue: queues.queueViewSchema,
  QueueList: queues.queueListSchema,
  PullRequest: pull.pullRequestSchema,
  Pulled: pull.pulledSchema,
  PulledTrigger: pull.pulledTriggerSchema,
  AckRequest: pull.ackRequestSchema,
  NackRequest: pull.nackRequestSchema,
  ReleaseRequest: pull.releaseRequestSchema,
  ExtendRequest: pull.extendRequestSchema,
  ReceiptResults: pull.receiptResultsSchema,
  ReceiptAccepted: pull.receiptAcceptedSchema,
  CredentialRequest: credentials.credentialRequestSchema,
  Credential: credentials.credentialViewSchema,
  CredentialList: credentials.credentialListSchema,
  CredentialDeleted: credentials.credentialDeletedSchema,
  CallerRequest: callers.callerRequestSchema,
  Breaker: callers.breakerSchema,
  Caller: callers.callerViewSchema,
  CallerList: callers.callerListSchema,
  CallerDeleted: callers.callerDeletedSchema,
  KeyRequest: callers.keyRequestSchema,
  IssuedKey: callers.issuedKeySchema,
  KeyList: callers.keyListSchema,
  RevokedKey: callers.revokedKeySchema,
  RotationRequest: callers.rotationRequestSchema,
  SigningSecret: callers.signingSecretSchema,
  Cluster: clusterSchema,
  Upgraded: upgradedSchema,
  RegionDuty: dutySchema,
  Problem: problemSchema,
  Warning: warningSchema,
  RecordHeader: listedHeaderSchema,
};

export type SchemaName = keyof typeof NAMED_SCHEMAS;

const uriOf = (name: string): string => `#/components/schemas/${name}`;

export function referenceTo(name: SchemaName): JsonSchema {
  return { $ref: uriOf(name) };
}

export function componentSchemas(): Record<string, JsonSchema> {
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(NAMED_SCHEMAS)) registry.add(schema, { id });
  // As input, a response's schema leaves room for the fields that later versions add.
  const { schemas } = z.toJSONSchema(registry, { io: 'input', uri: uriOf });
  for (const schema of Object.values(schemas)) {
    // Each comes as a document of its own, and an $id may not be a fragment.
    delete schema.$id;
    delete schema.$schema;
  }
  return schemas as Record<string, JsonSchema>;
}
