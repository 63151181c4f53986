import type { Problem } from '../errors';

export type { ItemResult } from '../batches';

/** A string is RFC 3339 with an offset. */
export type Time = Date | string;
export type HttpMethod = 'POST' | 'PUT' | 'PATCH' | 'DELETE' | 'GET';
export type BodyFormat = 'envelope' | 'raw';
export type TriggerStatus = Trigger['status'] | 'rejected';
/** A trigger's id, or the key that its caller gave it. */
export type TriggerRef = string | { key: string };

export interface WebhookTarget {
  callbackUrl: string;
  method?: HttpMethod;
  headers?: Record<string, string>;
  /** `envelope` wraps the payload with the trigger's id. `raw` sends it alone. */
  bodyFormat?: BodyFormat;
  kafka?: never;
}

export interface KafkaTarget {
  kafka: { topic: string; key?: string; headers?: Record<string, string> };
  callbackUrl?: never;
}

export type Timing =
  { delaySeconds: number; fireAt?: never } | { fireAt: Time; delaySeconds?: never };

export interface RetryPolicy {
  /** The first attempt counts. */
  maxAttempts: number;
  /** The wait after each failure in turn. The last one repeats. */
  backoffSeconds: number[];
  /** Each wait varies by up to this fraction, either way. */
  jitter: number;
}

/** What a trigger and a schedule have in common. */
export type Run = (WebhookTarget | KafkaTarget) & {
  /** Any JSON value, or a `RawJson`. */
  payload?: unknown;
  retry?: Partial<RetryPolicy>;
  timeoutSeconds?: number;
  /** No attempt starts later than this after its time. */
  expiresAfterSeconds?: number;
  /** Adds a random wait of up to this. */
  jitterSeconds?: number;
  queue?: string;
  /** 0 to 9. Higher goes first among a queue's due triggers. */
  priority?: number;
  tags?: string[];
};

export type NewTrigger = Run &
  Timing & {
    /** Your own name for it. No two of your unfinished triggers share one. */
    key?: string;
    /** Aims at the very millisecond. */
    precise?: boolean;
    /** Give your own to be safe across restarts of your program too. */
    idempotencyKey?: string;
  };

export type TriggerChange = Partial<WebhookTarget | KafkaTarget> &
  Partial<Timing> & { payload?: unknown; priority?: number };

export interface Accepted {
  triggerId: string;
  fireAt: string;
}

export interface Added extends Accepted {
  /** False if it repeats an earlier request, or took the place of its key's trigger. */
  created: boolean;
  /** It is safely in the log, but its keys were not checked in time. Read it to learn more. */
  outcome?: 'undecided';
}

export interface Updated extends Accepted {
  status: 'pending' | 'failed';
}

/** With `in_flight`, an attempt is under way and may still arrive. It is the last. */
export type Cancellation =
  | {
      triggerId: string;
      status: 'cancelled' | 'delivered' | 'rejected';
      purged?: true;
      outcome?: never;
    }
  | { outcome: 'in_flight'; status?: never };

export interface TagCancellation {
  cancelled: number;
  inFlight: number;
}

export interface Attempt {
  startedAt: string;
  durationMs: number;
  statusCode: number | null;
  error: string | null;
  /** The start of the response's body. */
  response: string;
}

/** A `Run` as a read shows it: with its defaults, and with header values masked. */
export interface RunView {
  callbackUrl: string | null;
  method: HttpMethod | null;
  headers: Record<string, string> | null;
  bodyFormat: BodyFormat | null;
  kafka: { topic: string; key: string | null; headers: Record<string, string> } | null;
  timeoutSeconds: number;
  expiresAfterSeconds: number | null;
  queue: string;
  priority: number;
  retry: RetryPolicy;
  tags: string[];
  payload?: unknown;
}

interface Progress extends Accepted {
  key: string | null;
  endedAt: string | null;
  attempts: number;
  nextAttemptAt: string | null;
  lastError: string | null;
}

export interface Trigger extends Progress, RunView {
  status: 'pending' | 'in_flight' | 'delivered' | 'failed' | 'cancelled' | 'expired';
  acceptedAt: string;
  expiresAt: string | null;
  /** The latest failed attempts, oldest first. */
  failures: Attempt[];
  cancelRequested: boolean;
  schedule: string | null;
  slotAt: string | null;
  traceparent: string | null;
  idempotencyKey: string | null;
  precise: boolean;
}

/** A register that was undecided at first, and then refused. */
export interface RejectedTrigger extends Progress {
  status: 'rejected';
  problem: Problem;
}
