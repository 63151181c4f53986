import type { Delivery, Patch, RetryPolicy, ScheduleDefinition, TriggerRef } from '@tocsin/domain';
import type { Warned } from './warnings';

/** As the caller put it: a delay becomes a time only at acceptance. */
export type Timing = { readonly delayMs: number } | { readonly fireAt: number };

/** What a trigger states for itself, and a schedule for each of its runs. */
export interface RunRequest {
  /** Null leaves it to the caller's settings. */
  readonly jitterMs: number | null;
  readonly expiresAfterMs: number | null;
  readonly queue: string;
  readonly priority: number;
  readonly tags: readonly string[];
  readonly delivery: Delivery;
  readonly retry: RetryPolicy;
}

/** A valid request, with its defaults filled in, whichever way it came. */
export interface TriggerRequest extends RunRequest, Warned {
  readonly timing: Timing;
  readonly key: string | null;
  readonly idempotencyKey: string | null;
  readonly traceparent: string | null;
  readonly tracestate: string | null;
  readonly precise: boolean;
  /** Where it is to be carried out. It is not stored. */
  readonly region?: string | undefined;
}

export interface ScheduleRequest
  extends Omit<ScheduleDefinition, 'template' | 'fingerprint'>, Warned {
  readonly name: string;
  readonly template: RunRequest;
}

/** A valid change. What is null stays as it is. */
export interface PatchRequest extends Omit<Patch, 'fireAt'>, Warned {
  readonly timing: Timing | null;
}

/** A valid record of the Kafka intake. An upsert's request always has a key. */
export type IntakeRequest = { readonly caller: string; readonly region?: string } & (
  | { readonly type: 'register' | 'upsert'; readonly request: TriggerRequest }
  | { readonly type: 'update'; readonly ref: TriggerRef; readonly patch: PatchRequest }
  | { readonly type: 'cancel'; readonly ref: TriggerRef; readonly purge: boolean }
  | { readonly type: 'cancelTag'; readonly tag: string }
  | { readonly type: 'schedule'; readonly request: ScheduleRequest }
  | { readonly type: 'unschedule'; readonly name: string }
);
