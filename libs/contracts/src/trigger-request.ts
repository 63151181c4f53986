import type { Delivery, RetryPolicy } from '@tocsin/domain';

/** As the caller put it: a delay becomes a time only at acceptance. */
export type Timing = { readonly delayMs: number } | { readonly fireAt: number };

/** A valid request, with its defaults filled in, whichever way it came. */
export interface TriggerRequest {
  readonly timing: Timing;
  readonly delivery: Delivery;
  readonly retry: RetryPolicy;
  readonly idempotencyKey: string | null;
}
