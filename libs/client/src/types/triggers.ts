import type { Problem } from '../errors';
import type { Given, Needing, Schemas, With } from './schemas';

export type { ItemResult } from '../batches';
export type { Time } from './openapi.generated';

/** The client sends `idempotencyKey` as a header where the API wants it so. */
type Fields = Omit<Given<Schemas['BatchItem']>, 'traceparent' | 'tracestate'>;

export type HttpMethod = NonNullable<Fields['method']>;
export type BodyFormat = NonNullable<Fields['bodyFormat']>;
export type TriggerStatus = (Trigger | RejectedTrigger)['status'];
/** A trigger's id, or the key that its caller gave it. */
export type TriggerRef = string | { key: string };

type Only<Name extends keyof Fields> = Needing<Fields, Name> &
  Partial<Record<Exclude<'callbackUrl' | 'kafka' | 'sqs' | 'pull', Name>, never>>;

export type WebhookTarget = Only<'callbackUrl'> &
  Pick<Fields, 'method' | 'headers' | 'bodyFormat' | 'credential'>;
export type KafkaTarget = Only<'kafka'>;
export type SqsTarget = Only<'sqs'>;
export type PullTarget = Only<'pull'>;
export type Target = WebhookTarget | KafkaTarget | SqsTarget | PullTarget;
export type TargetField = keyof WebhookTarget;

export type Timing =
  | (Needing<Fields, 'delaySeconds'> & { fireAt?: never })
  | (Needing<Fields, 'fireAt'> & { delaySeconds?: never });

export type RetryPolicy = Trigger['retry'];

/** What a trigger and a schedule have in common. A `payload` is any JSON value, or a `RawJson`. */
export type Run = Target &
  Omit<Pick<Fields, keyof Fields & keyof Schemas['ScheduleRequest']>, TargetField>;

/** Give your own `idempotencyKey` to be safe across restarts of your program too. */
export type NewTrigger = Target & Timing & Omit<Fields, TargetField | keyof Timing>;

export type TriggerChange = Partial<Target> &
  Partial<Timing> &
  Omit<Given<Schemas['TriggerChange']>, TargetField | keyof Timing>;

export type Accepted = Omit<Schemas['Registered'], 'status'>;

export interface Added extends Accepted {
  /** False if it repeats an earlier request, or took the place of its key's trigger. */
  created: boolean;
  /** It is safely in the log, but its keys were not checked in time. Read it to learn more. */
  outcome?: 'undecided';
}

/** Something in an accepted write that is probably a mistake. */
export type Warning = Schemas['Warning'];

export type Updated = Schemas['Updated'];

/** With `in_flight`, an attempt is under way and may still arrive. It is the last. */
export type Cancellation =
  | With<Schemas['Purged'], { purged?: true; outcome?: never }>
  | With<Schemas['CancelAccepted'], { outcome: 'in_flight'; status?: never }>;

export type TagCancellation = Schemas['TagCancelled'];
export type Attempt = Schemas['Failure'];
export type Trigger = Schemas['Trigger'];

/** A `Run` as a read shows it: with its defaults, and with header values masked. */
export type RunView = Omit<Pick<Trigger, keyof Trigger & keyof Schemas['Schedule']>, 'status'>;

type Progress = Pick<Trigger, 'endedAt' | 'attempts' | 'nextAttemptAt' | 'lastError'>;

/** A register that was undecided at first, and then refused. */
export type RejectedTrigger = With<Schemas['RejectedTrigger'], Progress & { problem: Problem }>;
