import type { Sealer } from '@tocsin/control';
import {
  DEFAULT_CALLER_SETTINGS,
  DEFAULT_QUEUE,
  DEFAULT_RETRY,
  newTrigger,
  newTriggerId,
  OPEN_QUEUE,
  type Schedule,
  shardOfKey,
  type Trigger,
} from '@tocsin/domain';
import type { CallerRow } from '@tocsin/formats/export';

export const SAMPLE_AT = Date.parse('2027-01-01T08:00:00Z');

export const sampleId = (shard: number, serial = 0): string =>
  newTriggerId(SAMPLE_AT + serial, shard, Buffer.alloc(10, 7));

export function sampleTrigger(triggerId = sampleId(1), payload = '{"holdId": 7}'): Trigger {
  return newTrigger(triggerId, {
    caller: 'shop',
    acceptedAt: SAMPLE_AT,
    fireAt: SAMPLE_AT,
    expiresAt: null,
    queue: DEFAULT_QUEUE,
    priority: 0,
    delivery: {
      target: {
        type: 'Webhook',
        url: 'https://shop.example/hook',
        method: 'POST',
        headers: [],
        bodyFormat: 'raw',
        credential: null,
      },
      payload: Buffer.from(payload),
      payloadType: 'json',
      timeoutMs: 15_000,
    },
    retry: DEFAULT_RETRY,
    tags: [],
    idempotency: null,
    key: null,
    schedule: null,
    traceparent: null,
    tracestate: null,
    precise: false,
  });
}

/** A schedule and its upcoming run, which lies further ahead than a trigger may be set. */
export function sampleScheduleRows(name = 'user:42/résumé'): [Schedule, Trigger] {
  const triggerId = sampleId(shardOfKey('shop', name));
  const { registration } = sampleTrigger(triggerId);
  const { caller, queue, priority, delivery, retry, tags } = registration;
  const slotAt = Date.parse('2044-02-29T06:00:00Z');
  const schedule: Schedule = {
    type: 'Schedule',
    caller,
    name,
    definition: {
      recurrence: {
        type: 'Cron',
        expression: '0 7 * 2 MON#5',
        timezone: 'Europe/Paris',
        dialect: null,
      },
      startAt: null,
      endAt: slotAt,
      maxRuns: 3,
      overlap: 'skip',
      catchUp: 'all',
      owner: null,
      regions: null,
      template: { queue, priority, delivery, retry, tags, jitterMs: 0, expiresAfterMs: null },
      fingerprint: 'a-B_9',
    },
    createdAt: SAMPLE_AT,
    updatedAt: SAMPLE_AT,
    progress: {
      status: 'active',
      upcoming: { triggerId, slotAt, fireAt: slotAt },
      wakeAt: null,
      doneThrough: SAMPLE_AT,
      spent: [],
      runs: 0,
      switchedAt: 0,
      lastRunId: null,
    },
  };
  const run = { name, slotAt, cause: 'slot', holdsNext: false } as const;
  return [schedule, newTrigger(triggerId, { ...registration, fireAt: slotAt, schedule: run })];
}

export function sampleCaller(sealer: Sealer): CallerRow {
  return {
    type: 'Caller',
    caller: 'shop',
    settings: { ...DEFAULT_CALLER_SETTINGS, allowedUrls: ['https://shop.example/'] },
    keys: [{ keyId: 'key_1', hash: 'ab'.repeat(32), createdAt: SAMPLE_AT, label: null }],
    notices: null,
    labels: [],
    secret: sealer.seal('signing-secret', 'shop', 'whsec_bmV3'),
    retiring: { sealed: sealer.seal('signing-secret', 'shop', 'whsec_b2xk'), until: SAMPLE_AT },
    queues: [{ name: 'mail', settings: { ...OPEN_QUEUE, paused: true } }],
  };
}
