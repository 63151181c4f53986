import type { Delivery, RetryPolicy } from '@tocsin/domain';

/** As the caller put it: a delay becomes a time only at acceptance. */
export type Timing = { readonly delayMs: number } | { readonly fireAt: number };

/** A valid request, with its defaults filled in, whichever way it came. */
export interface TriggerRequest {
  readonly timing: Timing;
  /** Null leaves it to the caller's settings. */
  readonly jitterMs: number | null;
  readonly expiresAfterMs: number | null;
  readonly queue: string;
  readonly priority: number;
  readonly delivery: Delivery;
  readonly retry: RetryPolicy;
  readonly idempotencyKey: string | null;
}
