import type { Sealer } from '@tocsin/control';
import {
  DEFAULT_CALLER_SETTINGS,
  DEFAULT_QUEUE,
  DEFAULT_RETRY,
  newTrigger,
  newTriggerId,
  OPEN_QUEUE,
  type Trigger,
} from '@tocsin/domain';
import type { CallerRow } from '../caller-row.schema';

export const SAMPLE_AT = Date.parse('2027-01-01T08:00:00Z');

export const sampleId = (slot: number, serial = 0): string =>
  newTriggerId(SAMPLE_AT + serial, slot, Buffer.alloc(10, 7));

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
      },
      payload: Buffer.from(payload),
      timeoutMs: 15_000,
    },
    retry: DEFAULT_RETRY,
    idempotency: null,
    key: null,
    tags: [],
  });
}

export function sampleCaller(sealer: Sealer): CallerRow {
  return {
    type: 'Caller',
    caller: 'shop',
    settings: { ...DEFAULT_CALLER_SETTINGS, allowedUrls: ['https://shop.example/'] },
    keys: [{ keyId: 'key_1', hash: 'ab'.repeat(32), createdAt: SAMPLE_AT }],
    secret: sealer.seal('signing-secret', 'shop', 'whsec_bmV3'),
    retiring: { sealed: sealer.seal('signing-secret', 'shop', 'whsec_b2xk'), until: SAMPLE_AT },
    queues: [{ name: 'mail', settings: { ...OPEN_QUEUE, paused: true } }],
  };
}
