import type { AttemptResult, Registration } from '../trigger';

export const NOW = 1_800_000_000_000;
export const HOUR_MS = 3_600_000;

export function aRegistration(overrides: Partial<Registration> = {}): Registration {
  return {
    caller: 'shop',
    acceptedAt: NOW - HOUR_MS,
    fireAt: NOW,
    expiresAt: null,
    queue: 'default',
    priority: 0,
    delivery: {
      target: {
        url: 'https://shop.example/holds',
        method: 'POST',
        headers: [],
        bodyFormat: 'envelope',
      },
      payload: Buffer.from('{"holdId":7}'),
      timeoutMs: 15_000,
    },
    retry: { maxAttempts: 4, backoffMs: [10_000, 30_000], jitter: 0 },
    idempotency: null,
    ...overrides,
  };
}

/** An attempt that ended just now. */
export function aResult(statusCode: number): AttemptResult {
  const error = statusCode < 300 ? null : `the receiver answered ${statusCode}`;
  return { startedAt: NOW - 100, durationMs: 100, statusCode, error, response: Buffer.alloc(0) };
}
