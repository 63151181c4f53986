import {
  callbackUrlSchema,
  credentialUrlsSchema,
  intakeTopicSchema,
  keySchema,
  MAX_ALLOWED_TOPICS,
  MAX_ALLOWED_URLS,
  MAX_BREAKER_ATTEMPTS,
  MAX_BREAKER_SECONDS,
  MAX_CONCURRENCY,
  MAX_FIELDS_BYTES,
  MAX_INTAKE_TOPICS,
  MAX_JITTER_SECONDS,
  MAX_PAYLOAD_BYTES,
  MAX_RATE_PER_SECOND,
  MIN_RATE_PER_SECOND,
  nameSchema,
  topicRuleSchema,
  topicSchema,
} from '@tocsin/contracts';
import { faultOfUrlRule } from '@tocsin/destinations';
import { CREDENTIAL_TYPES, INCIDENT_KINDS, type SealedCredential } from '@tocsin/domain';
import { z } from 'zod';
import { type CallerRecord, CONTROL_LIMITS, MAX_OWNER_LABELS } from '../control-events';
import {
  between,
  flag,
  instant,
  list,
  matching,
  oneOf,
  record,
  sealed,
  whole,
} from './field.schemas';

export interface CallerRow extends CallerRecord {
  readonly type: 'Caller';
}

export interface CredentialRow extends SealedCredential {
  readonly type: 'Credential';
  readonly caller: string;
}

const urlRule = z.string('must be a string.').check(({ value, issues }) => {
  const fault = faultOfUrlRule(value);
  if (fault !== undefined) issues.push({ code: 'custom', message: `${fault}.`, input: value });
});
const rate = between(MIN_RATE_PER_SECOND, MAX_RATE_PER_SECOND, 'a number');
const concurrency = whole(1, MAX_CONCURRENCY);
const breakerMs = whole(1, MAX_BREAKER_SECONDS * 1000);

// The caller has to fit in one record of the log.
const urlRules = list(urlRule, 0, MAX_ALLOWED_URLS).refine(
  (rules) => Buffer.byteLength(rules.join('')) <= MAX_FIELDS_BYTES,
  `may take at most ${MAX_FIELDS_BYTES} bytes.`,
);

const settings = record({
  allowedUrls: urlRules,
  allowedQueueUrls: urlRules.default([]),
  allowedTopics: list(topicRuleSchema, 0, MAX_ALLOWED_TOPICS),
  kafkaIntake: flag,
  intakeTopics: list(intakeTopicSchema, 0, MAX_INTAKE_TOPICS),
  outcomes: flag,
  reach: oneOf(['public', 'loopback', 'private']),
  maxPayloadBytes: whole(0, MAX_PAYLOAD_BYTES),
  registersPerSecond: rate.nullable(),
  maxConcurrentCalls: concurrency,
  jitterMs: whole(0, MAX_JITTER_SECONDS * 1000),
  breaker: record({
    failureRatio: between(0, 1, 'a fraction'),
    windowMs: breakerMs,
    minAttempts: whole(1, MAX_BREAKER_ATTEMPTS),
    openMs: breakerMs,
  }),
});

const key = record({
  keyId: nameSchema,
  hash: matching((hash) => /^[\da-f]{64}$/.test(hash), 'must be a SHA-256 in lower-case hex.'),
  createdAt: instant,
  label: keySchema.nullable().default(null),
});

const notices = record({
  url: callbackUrlSchema.nullable(),
  credential: nameSchema.nullable(),
  topic: topicSchema.nullable(),
  on: list(oneOf(INCIDENT_KINDS), 1, INCIDENT_KINDS.length),
  since: instant,
}).refine(
  ({ url, topic }) => (url === null) !== (topic === null),
  'must have one of url and topic.',
);

const label = record({ resource: keySchema, owner: nameSchema });

const queue = record({
  name: nameSchema,
  settings: record({
    ratePerSecond: rate.nullable(),
    concurrency: concurrency.nullable(),
    paused: flag,
  }),
});

export const callerRow = record({
  type: z.literal('Caller'),
  caller: nameSchema,
  settings: settings.nullable(),
  keys: list(key, 0, CONTROL_LIMITS.keysPerCaller),
  secret: sealed.nullable(),
  retiring: record({ sealed: sealed.nullable(), until: instant }).nullable(),
  queues: list(queue, 0, CONTROL_LIMITS.queuesPerCaller),
  notices: notices.nullable().default(null),
  labels: list(label, 0, MAX_OWNER_LABELS).default([]),
});

export const credentialRow = record({
  type: z.literal('Credential'),
  caller: nameSchema,
  name: nameSchema,
  kind: oneOf(CREDENTIAL_TYPES),
  urls: credentialUrlsSchema,
  updatedAt: instant,
  sealed,
});
