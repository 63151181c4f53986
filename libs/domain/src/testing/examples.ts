import type { Patch } from '../patch';
import {
  PULL,
  SAME_TARGET,
  type SqsTarget,
  type Targets,
  type TopicTarget,
  type Webhook,
} from '../targets';
import type { AttemptResult, Registration } from '../trigger';

export const NOW = 1_800_000_000_000;
export const HOUR_MS = 3_600_000;

export function aWebhook(overrides: Partial<Webhook> = {}): Webhook {
  const url = 'https://shop.example/holds';
  return {
    type: 'Webhook',
    url,
    method: 'POST',
    headers: [],
    bodyFormat: 'envelope',
    credential: null,
    ...overrides,
  };
}

export function aTopicTarget(overrides: Partial<TopicTarget> = {}): TopicTarget {
  return {
    type: 'TopicTarget',
    topic: 'shop.holds',
    key: null,
    headers: [],
    hasHeaderList: false,
    partition: null,
    partitioner: 'murmur2',
    ...overrides,
  };
}

export function anSqsTarget(overrides: Partial<SqsTarget> = {}): SqsTarget {
  const queueUrl = 'https://sqs.eu-west-1.amazonaws.com/123456789012/holds';
  return { type: 'SqsTarget', queueUrl, groupId: null, attributes: [], ...overrides };
}

/** One of each kind, for the specs that every kind must pass. */
export const EXAMPLE_TARGETS: Targets = {
  Webhook: aWebhook(),
  TopicTarget: aTopicTarget(),
  Pull: PULL,
  SqsTarget: anSqsTarget(),
};

export function aRegistration(overrides: Partial<Registration> = {}): Registration {
  return {
    caller: 'shop',
    acceptedAt: NOW - HOUR_MS,
    fireAt: NOW,
    expiresAt: null,
    queue: 'default',
    priority: 0,
    delivery: {
      target: aWebhook(),
      payload: Buffer.from('{"holdId":7}'),
      payloadType: 'json',
      timeoutMs: 15_000,
    },
    retry: { maxAttempts: 4, backoffMs: [10_000, 30_000], jitter: 0 },
    idempotency: null,
    key: null,
    tags: [],
    schedule: null,
    traceparent: null,
    tracestate: null,
    precise: false,
    ...overrides,
  };
}

/** An attempt that ended just now. */
export function aResult(statusCode: number): AttemptResult {
  const error = statusCode < 300 ? null : `the receiver answered ${statusCode}`;
  return { startedAt: NOW - 100, durationMs: 100, statusCode, error, response: Buffer.alloc(0) };
}

export const EMPTY_PATCH: Patch = {
  fireAt: null,
  priority: null,
  payload: null,
  payloadType: 'json',
  target: SAME_TARGET,
};
