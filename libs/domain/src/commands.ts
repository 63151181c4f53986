import type { PortableRow } from './rows';
import type { AttemptResult, Registration } from './trigger';

export interface RegisterTrigger {
  readonly type: 'RegisterTrigger';
  readonly triggerId: string;
  readonly registration: Registration;
}

export interface CancelTrigger {
  readonly type: 'CancelTrigger';
  readonly triggerId: string;
  readonly caller: string;
}

export interface RecordAttempt {
  readonly type: 'RecordAttempt';
  readonly triggerId: string;
  readonly lease: number;
  readonly result: AttemptResult;
  /** The receiver's `Retry-After`, counted from the end of the attempt. */
  readonly retryAfterMs: number | null;
}

/** The dispatcher could not make a fair attempt under this lease, and never will. */
export interface HandBack {
  readonly type: 'HandBack';
  readonly triggerId: string;
  readonly lease: number;
  readonly reason: string;
}

export interface ImportRow {
  readonly type: 'ImportRow';
  readonly row: PortableRow;
}

/** A command that reaches a partition through its inbox. */
export type Input = RegisterTrigger | CancelTrigger | RecordAttempt | HandBack | ImportRow;

/** A command that a partition's owner gives itself when a row's time has come. */
export interface Chore {
  readonly type: 'FireTrigger' | 'ExpireTrigger' | 'AbandonTrigger' | 'ExpireLease' | 'ForgetRow';
  readonly key: string;
}

export type Command = Input | Chore;

/** The answer to a caller who is waiting for one. */
export type Verdict =
  | { readonly type: 'Registered' }
  | { readonly type: 'Repeated'; readonly triggerId: string; readonly fireAt: number }
  | { readonly type: 'IdempotencyKeyReused' }
  | { readonly type: 'Cancelled'; readonly triggerId: string }
  | { readonly type: 'InFlight'; readonly triggerId: string }
  | { readonly type: 'AlreadyDelivered'; readonly triggerId: string }
  | { readonly type: 'AlreadyRejected' }
  | { readonly type: 'NotFound' };

/** Only the partition's owner can tell how these end. Any other input is as good as done once logged. */
export function needsVerdict(input: Input): boolean {
  return (
    input.type === 'CancelTrigger' ||
    (input.type === 'RegisterTrigger' && input.registration.idempotency !== null)
  );
}
