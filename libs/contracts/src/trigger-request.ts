import type { Delivery, Patch, RetryPolicy, TriggerRef } from '@tocsin/domain';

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
  readonly key: string | null;
  readonly tags: readonly string[];
  readonly delivery: Delivery;
  readonly retry: RetryPolicy;
  readonly idempotencyKey: string | null;
}

/** A valid change. What is null stays as it is. */
export interface PatchRequest extends Omit<Patch, 'fireAt'> {
  readonly timing: Timing | null;
}

/** A valid record of the Kafka intake. An upsert's request always has a key. */
export type IntakeRequest = { readonly caller: string } & (
  | { readonly type: 'register' | 'upsert'; readonly request: TriggerRequest }
  | { readonly type: 'update'; readonly ref: TriggerRef; readonly patch: PatchRequest }
  | { readonly type: 'cancel'; readonly ref: TriggerRef; readonly purge: boolean }
  | { readonly type: 'cancelTag'; readonly tag: string }
);
