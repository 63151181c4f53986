import { DEFAULT_RETRY, newTriggerId, type Trigger } from '@tocsin/domain';

export const SAMPLE_AT = Date.parse('2027-01-01T08:00:00Z');

export const sampleId = (slot: number, serial = 0): string =>
  newTriggerId(SAMPLE_AT + serial, slot, Buffer.alloc(10, 7));

export function sampleTrigger(triggerId = sampleId(1), payload = '{"holdId": 7}'): Trigger {
  return {
    type: 'Trigger',
    triggerId,
    registration: {
      caller: 'shop',
      acceptedAt: SAMPLE_AT,
      fireAt: SAMPLE_AT,
      delivery: {
        target: {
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
    },
    status: 'pending',
    statusAt: SAMPLE_AT,
    attempts: 0,
    leases: 0,
    releases: 0,
    cancelRequested: false,
    failures: [],
  };
}
