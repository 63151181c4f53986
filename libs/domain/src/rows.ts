import type { Job, JobBoard, RunBlock, TagBlock } from './jobs/job';
import type { WaitCause } from './lane';
import type { LatestNotice } from './notices';
import type { Schedule, Tombstone } from './schedules/schedule';
import type {
  AttemptResult,
  BulkReplay,
  Idempotency,
  Registration,
  TriggerStatus,
} from './trigger';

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
  /** That cancel asked for a purge, which follows when the lease ends. */
  readonly purgeRequested: boolean;
  /**
   * The leases up to this one were issued before its last update. Their results are ignored, since
   * a late success of the old payload must not count for the new one.
   */
  readonly voidLeases: number;
  /** When an upsert last replaced its registration. */
  readonly replacedAt: number | null;
  /**
   * The number of its caller's last job before it was registered. That job and earlier ones do not
   * cancel it. 0 if it has no tag and no schedule.
   */
  readonly jobsBefore: number;
  /** The latest failures, oldest first. */
  readonly failures: readonly AttemptResult[];
  /** The replay that last made it pending, if that was one of many. */
  readonly bulkReplay: BulkReplay | null;
  /** How long that replay kept its first attempt waiting. Its expiry is later by as much. */
  readonly replayWaitMs: number;
}

/** A trigger as its owner answers a read. */
export interface ReadTrigger extends Trigger {
  /** Why its latest attempt could not be made, if the owner remembers. */
  readonly handBackReason?: string;
  /** Why it has not fired, if it is due. */
  readonly waitingFor?: WaitCause;
}

/** An id that was handed out for a request which turned out to repeat or replace an earlier one. */
export interface Alias {
  readonly type: 'Alias';
  readonly triggerId: string;
  readonly originalId: string;
  readonly at: number;
}

export type RejectionReason = 'idempotency_key_reused' | 'key_in_use' | 'internal_error';

/** An id that was handed out for a request which was then refused. */
export interface Rejection {
  readonly type: 'Rejection';
  readonly triggerId: string;
  readonly caller: string;
  readonly key: string | null;
  readonly fireAt: number;
  readonly reason: RejectionReason;
  /** The trigger that held the key, for `key_in_use`. */
  readonly holderId: string | null;
  readonly at: number;
}

/** Which request holds a caller's idempotency key, and what it was answered. */
export interface Reservation {
  readonly type: 'Reservation';
  readonly caller: string;
  /** The scope, as `idempotencyScopeOf` gives it. */
  readonly key: string | null;
  readonly idempotency: Idempotency;
  readonly triggerId: string;
  readonly fireAt: number;
  /** When an upsert replaced the request. From then on the row has a retention of its own. */
  readonly replacedAt: number | null;
}

/** The latest trigger of a caller's key. */
export interface KeyHolder {
  readonly type: 'KeyHolder';
  readonly caller: string;
  readonly key: string;
  readonly triggerId: string;
}

/** The highest input that has been taken from one inbox writer. */
export interface Writer {
  readonly type: 'Writer';
  readonly writerId: string;
  readonly sequence: number;
  readonly at: number;
}

/** How far the inputs from one partition of an intake topic have been taken. It is kept for good. */
export interface Source {
  readonly type: 'Source';
  readonly topic: string;
  readonly partition: number;
  readonly offset: number;
  /** The latest append time among them. */
  readonly appendedAt: number;
  /** If the topic was deleted and made again, the latest append time in the old one. */
  readonly remadeAfter: number | null;
}

/**
 * The rows that an export has, except for reservations that were not replaced. Every other row can
 * be worked out from these, or means nothing in another cluster.
 */
export type PortableRow = Trigger | Alias | Rejection | Reservation | Schedule;

/** A partition's whole state is a set of rows, each under its own key. */
export type Row =
  | PortableRow
  | KeyHolder
  | Writer
  | Source
  | Job
  | JobBoard
  | TagBlock
  | RunBlock
  | Tombstone
  | LatestNotice;

export function newTrigger(triggerId: string, registration: Registration, jobsBefore = 0): Trigger {
  return {
    type: 'Trigger',
    triggerId,
    registration,
    status: 'pending',
    statusAt: registration.fireAt,
    attempts: 0,
    leases: 0,
    releases: 0,
    cancelRequested: false,
    purgeRequested: false,
    voidLeases: 0,
    replacedAt: null,
    jobsBefore,
    failures: [],
    bulkReplay: null,
    replayWaitMs: 0,
  };
}

/** How long before its time a first attempt is issued, so that it is with its dispatcher by then. */
export const LEAD_MS = 50;
/** The same for a precise trigger. It is enough even on a machine that is very busy. */
export const PRECISE_LEAD_MS = 200;

/**
 * When a pending trigger's attempt is issued. No dispatcher starts it before it is due. A run is
 * not issued early, since its schedule's policies depend on the state at the slot's own time.
 *
 * A trigger that is pulled only comes to its owner's notice then, and is leased once it is due.
 */
export function issueAtOf({ statusAt, registration }: Trigger): number {
  if (isPulled(registration)) return statusAt - LEAD_MS;
  if (statusAt !== registration.fireAt || registration.schedule) return statusAt;
  return statusAt - (registration.precise ? PRECISE_LEAD_MS : LEAD_MS);
}

export function isPulled({ delivery }: Pick<Registration, 'delivery'>): boolean {
  return delivery.target.type === 'Pull';
}

/** The statuses in which a cancel ends a trigger at once. */
export function isCancellable({ status }: Trigger): boolean {
  return status === 'pending' || status === 'failed' || status === 'expired';
}

export function hasEnded({ status }: Trigger): boolean {
  return status !== 'pending' && status !== 'in_flight';
}

/** Whether it is the one run that its schedule keeps ahead. */
export function isUpcoming({ registration, status, leases }: Trigger): boolean {
  return registration.schedule?.cause === 'slot' && status === 'pending' && leases === 0;
}

export function isUnfinishedSlotRun(run: Trigger | undefined): boolean {
  return run?.registration.schedule?.cause === 'slot' && !hasEnded(run);
}

export function isAwaitedRun(run: Trigger | undefined): boolean {
  return run?.registration.schedule?.holdsNext === true && !hasEnded(run);
}

export function isCurrentLease(trigger: Trigger, lease: number): boolean {
  return trigger.status === 'in_flight' && trigger.leases === lease;
}

export const MAX_FAILURES_KEPT = 20;

export function withFailure(trigger: Trigger, failure: AttemptResult): AttemptResult[] {
  return [...trigger.failures, failure].slice(-MAX_FAILURES_KEPT);
}

/**
 * What an idempotency key is scoped to, besides its caller: the trigger's key, or a run's schedule.
 * No key has a control character, so a schedule's scope is never a key's.
 */
export function idempotencyScopeOf({ key, schedule }: Registration): string | null {
  return schedule ? `\n${schedule.name}` : key;
}

export function reservationFor(
  triggerId: string,
  registration: Registration,
): Reservation | undefined {
  const { caller, idempotency, fireAt } = registration;
  if (!idempotency) return undefined;
  const key = idempotencyScopeOf(registration);
  return { type: 'Reservation', caller, key, idempotency, triggerId, fireAt, replacedAt: null };
}

export function keyHolderFor(
  triggerId: string,
  { caller, key }: Registration,
): KeyHolder | undefined {
  return key === null ? undefined : { type: 'KeyHolder', caller, key, triggerId };
}

/** The trigger once a failed attempt has been counted. */
export function afterFailure(trigger: Trigger, failure: AttemptResult): Trigger {
  const { attempts, registration } = trigger;
  const replayWaitMs = awaitsReplayTurn(trigger)
    ? Math.max(0, failure.startedAt - registration.fireAt)
    : trigger.replayWaitMs;
  const failures = withFailure(trigger, failure);
  return { ...trigger, attempts: attempts + 1, releases: 0, failures, replayWaitMs };
}

function awaitsReplayTurn({ bulkReplay, attempts }: Trigger): boolean {
  return bulkReplay !== null && attempts === 0;
}

/** The moment after which no attempt starts, or null if there is none so far. */
export function expiryOf(trigger: Trigger): number | null {
  const { expiresAt } = trigger.registration;
  return expiresAt === null || awaitsReplayTurn(trigger) ? null : expiresAt + trigger.replayWaitMs;
}

export function isPastExpiry(trigger: Trigger, moment: number): boolean {
  return moment > (expiryOf(trigger) ?? Infinity);
}

export function isReplayable({ status }: Trigger): boolean {
  return status === 'failed' || status === 'expired';
}
