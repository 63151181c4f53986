import type { AttemptResult, TriggerStatus } from './trigger';

/** What a receipt stands for. */
export interface LeaseRef {
  readonly caller: string;
  readonly triggerId: string;
  readonly lease: number;
}

/** An ack, or with an error in its result a nack. */
export interface FinishLease extends LeaseRef {
  readonly type: 'FinishLease';
  readonly result: AttemptResult;
  /** In place of the wait that the retry policy gives. */
  readonly delayMs: number | null;
  /** There is to be no retry. */
  readonly isFinal: boolean;
}

export interface ReleaseLease extends LeaseRef {
  readonly type: 'ReleaseLease';
  readonly delayMs: number;
}

/** A heartbeat. It never shortens a lease, so their order does not matter. */
export interface ExtendLease extends LeaseRef {
  readonly type: 'ExtendLease';
  readonly until: number;
}

/** What a worker says about a trigger that it has pulled. */
export type WorkerInput = FinishLease | ReleaseLease | ExtendLease;

export type WorkerVerdict =
  /** The status is the trigger's, after this input or after the one that it repeats. */
  | { readonly type: 'LeaseEnded'; readonly status: TriggerStatus }
  | { readonly type: 'LeaseRenewed'; readonly until: number; readonly cancelRequested: boolean }
  | { readonly type: 'StaleLease' };

/** The word of an API instance that a worker had a lease, and could have reported on it. */
export interface Lapse {
  readonly lease: number;
  readonly leasedAt: number;
}
