import type { PortableRow, RejectionReason, Reservation } from './rows';
import type { AttemptResult, Delivery, Lease, Registration } from './trigger';

export interface TriggerRegistered {
  readonly type: 'TriggerRegistered';
  readonly triggerId: string;
  readonly registration: Registration;
}

export interface TriggerAliased {
  readonly type: 'TriggerAliased';
  readonly triggerId: string;
  readonly originalId: string;
}

export interface TriggerRejected {
  readonly type: 'TriggerRejected';
  readonly triggerId: string;
  readonly caller: string;
  readonly fireAt: number;
  readonly reason: RejectionReason;
}

/** An attempt is issued. A dispatcher needs nothing but this event to make it. */
export interface TriggerFired {
  readonly type: 'TriggerFired';
  readonly triggerId: string;
  readonly caller: string;
  readonly attempt: number;
  readonly fireAt: number;
  /** When this attempt was due: `fireAt` for the first one, later for a retry. */
  readonly dueAt: number;
  readonly lease: Lease;
  readonly delivery: Delivery;
}

export interface TriggerDelivered {
  readonly type: 'TriggerDelivered';
  readonly triggerId: string;
  readonly result: AttemptResult;
}

export interface TriggerRetried {
  readonly type: 'TriggerRetried';
  readonly triggerId: string;
  readonly failure: AttemptResult;
  readonly nextAttemptAt: number;
}

/** It carries the whole story, so that its readers need no state. */
export interface TriggerDeadLettered {
  readonly type: 'TriggerDeadLettered';
  readonly triggerId: string;
  readonly registration: Registration;
  readonly attempts: number;
  readonly failures: readonly AttemptResult[];
}

/** A lease ended with no attempt reported, so none is spent. */
export interface LeaseReleased {
  readonly type: 'LeaseReleased';
  readonly triggerId: string;
  readonly reason: string;
  readonly nextAttemptAt: number;
}

export interface TriggerCancelRequested {
  readonly type: 'TriggerCancelRequested';
  readonly triggerId: string;
}

export interface TriggerCancelled {
  readonly type: 'TriggerCancelled';
  readonly triggerId: string;
  /** The failed attempt that the cancel had to wait for, if any. */
  readonly failure: AttemptResult | null;
}

export interface TriggerExpired {
  readonly type: 'TriggerExpired';
  readonly triggerId: string;
  /** The failed attempt whose retry would have come too late, if any. */
  readonly failure: AttemptResult | null;
}

export interface RowImported {
  readonly type: 'RowImported';
  readonly row: PortableRow | Reservation;
}

export interface RowForgotten {
  readonly type: 'RowForgotten';
  readonly key: string;
}

export interface WriterAdvanced {
  readonly type: 'WriterAdvanced';
  readonly writerId: string;
  readonly sequence: number;
}

export type Event =
  | TriggerRegistered
  | TriggerAliased
  | TriggerRejected
  | TriggerFired
  | TriggerDelivered
  | TriggerRetried
  | TriggerDeadLettered
  | LeaseReleased
  | TriggerCancelRequested
  | TriggerCancelled
  | TriggerExpired
  | RowImported
  | RowForgotten
  | WriterAdvanced;

/** The attempt that an event reports, given that it ends a lease. */
export function attemptIn(event: Event): AttemptResult | undefined {
  switch (event.type) {
    case 'TriggerDelivered':
      return event.result;
    case 'TriggerRetried':
    case 'TriggerCancelled':
    case 'TriggerExpired':
      return event.failure ?? undefined;
    case 'TriggerDeadLettered':
      return event.failures.at(-1);
    default:
      return undefined;
  }
}
