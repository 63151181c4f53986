import type { AttemptResult, Registration, TriggerStatus } from './trigger';

export interface Trigger {
  readonly type: 'Trigger';
  readonly triggerId: string;
  readonly registration: Registration;
  readonly status: TriggerStatus;
  /**
   * The moment that goes with the status: when a pending trigger is due, when the lease of one in
   * flight runs out, or when any other ended.
   */
  readonly statusAt: number;
  /** Attempts that were made and reported. */
  readonly attempts: number;
  /** Leases that were issued. While in flight, this is the open lease's number. */
  readonly leases: number;
  /** Leases in a row that ended with no attempt reported. */
  readonly releases: number;
  /** A cancel came while a lease was open, so there will be no retry. */
  readonly cancelRequested: boolean;
  /** The latest failures, oldest first. */
  readonly failures: readonly AttemptResult[];
}

/** An id that was handed out for a request which turned out to repeat an earlier one. */
export interface Alias {
  readonly type: 'Alias';
  readonly triggerId: string;
  readonly originalId: string;
  readonly at: number;
}

export type RejectionReason = 'idempotency_key_reused';

/** An id that was handed out for a request which was then refused. */
export interface Rejection {
  readonly type: 'Rejection';
  readonly triggerId: string;
  readonly caller: string;
  readonly fireAt: number;
  readonly reason: RejectionReason;
  readonly at: number;
}

/** Which trigger holds a caller's idempotency key. */
export interface Reservation {
  readonly type: 'Reservation';
  readonly caller: string;
  readonly idempotencyKey: string;
  readonly triggerId: string;
}

/** The highest input that has been taken from one inbox writer. */
export interface Writer {
  readonly type: 'Writer';
  readonly writerId: string;
  readonly sequence: number;
  readonly at: number;
}

/** What an export holds. The other rows follow from these, or mean nothing in another cluster. */
export type PortableRow = Trigger | Alias | Rejection;

/** A partition's whole state is a set of rows, each under its own key. */
export type Row = PortableRow | Reservation | Writer;

/** A caller's name holds no colon, so two pairs never share a key. */
export const reservationKey = (caller: string, idempotencyKey: string): string =>
  `reservation:${caller}:${idempotencyKey}`;

export const writerKey = (writerId: string): string => `writer:${writerId}`;

export function keyOf(row: Row): string {
  switch (row.type) {
    case 'Trigger':
    case 'Alias':
    case 'Rejection':
      return row.triggerId;
    case 'Reservation':
      return reservationKey(row.caller, row.idempotencyKey);
    case 'Writer':
      return writerKey(row.writerId);
  }
}

export function hasEnded({ status }: Trigger): boolean {
  return status !== 'pending' && status !== 'in_flight';
}

export function holdsLease(trigger: Trigger, lease: number): boolean {
  return trigger.status === 'in_flight' && trigger.leases === lease;
}

export const MAX_FAILURES_KEPT = 20;

export function withFailure(trigger: Trigger, failure: AttemptResult): AttemptResult[] {
  return [...trigger.failures, failure].slice(-MAX_FAILURES_KEPT);
}

export function reservationFor(
  triggerId: string,
  { caller, idempotency }: Registration,
): Reservation | undefined {
  if (!idempotency) return undefined;
  return { type: 'Reservation', caller, idempotencyKey: idempotency.key, triggerId };
}

export function isPastExpiry({ registration: { expiresAt } }: Trigger, moment: number): boolean {
  return expiresAt !== null && moment > expiresAt;
}
