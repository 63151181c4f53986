import type { Job } from './jobs/job';
import type { WaitCause } from './lane';
import type { LatestNotice } from './notices';
import type { PatchFault } from './patch';
import type { KeyHolder, PortableRow, RejectionReason, Reservation, Source, Trigger } from './rows';
import type { ScheduleName } from './schedules/commands';
import type { Schedule, ScheduleProgress } from './schedules/schedule';
import type {
  AttemptResult,
  BulkReplay,
  Delivery,
  Lease,
  Registration,
  ScheduledRun,
} from './trigger';

/** Whose trigger an event is about, so that its readers need no state. */
export interface Subject {
  readonly triggerId: string;
  readonly caller: string;
  readonly key: string | null;
}

export interface TriggerRegistered {
  readonly type: 'TriggerRegistered';
  readonly triggerId: string;
  readonly registration: Registration;
  readonly jobsBefore: number;
}

export interface TriggerUpdated {
  readonly type: 'TriggerUpdated';
  readonly triggerId: string;
  /** The whole of it, as it now is. */
  readonly registration: Registration;
  readonly jobsBefore: number;
  /** Null unless it is pending. Its status stays as it is. */
  readonly nextAttemptAt: number | null;
  /** By an upsert, not a patch. */
  readonly isReplacement: boolean;
}

/** An upsert took an idempotency key, or replaced the request that holds one. */
export interface ReservationChanged {
  readonly type: 'ReservationChanged';
  readonly reservation: Omit<Reservation, 'type'>;
}

export interface TriggerAliased {
  readonly type: 'TriggerAliased';
  readonly triggerId: string;
  readonly originalId: string;
}

export interface TriggerRejected extends Subject {
  readonly type: 'TriggerRejected';
  readonly fireAt: number;
  readonly reason: RejectionReason;
  readonly holderId: string | null;
}

/** An attempt is issued. A dispatcher or a worker needs nothing but this event to make it. */
export interface TriggerFired extends Subject {
  readonly type: 'TriggerFired';
  readonly attempt: number;
  readonly fireAt: number;
  /** When this attempt was due: `fireAt` for the first one, later for a retry. */
  readonly dueAt: number;
  readonly lease: Lease;
  readonly delivery: Delivery;
  readonly schedule: ScheduledRun | null;
  readonly traceparent: string | null;
  readonly tracestate: string | null;
  readonly precise: boolean;
  /** What last held it up, if it was held up for long enough to be noticed. */
  readonly waitedFor: WaitCause | null;
}

export interface TriggerDelivered extends Subject {
  readonly type: 'TriggerDelivered';
  readonly result: AttemptResult;
}

export interface TriggerRetried extends Subject {
  readonly type: 'TriggerRetried';
  readonly failure: AttemptResult;
  readonly nextAttemptAt: number;
}

/** It carries the registration and the failures, so that its readers need no state. */
export interface TriggerDeadLettered {
  readonly type: 'TriggerDeadLettered';
  readonly triggerId: string;
  readonly registration: Registration;
  readonly attempts: number;
  readonly failures: readonly AttemptResult[];
}

/** A dead letter or an expired trigger is pending again, with no attempt spent, and is the latest trigger of its key. */
export interface TriggerReplayed {
  readonly type: 'TriggerReplayed';
  readonly triggerId: string;
  /** The whole of it, with the new `fireAt`. */
  readonly registration: Registration;
  readonly jobsBefore: number;
  readonly bulkReplay: BulkReplay | null;
}

/** A lease ended with no attempt reported, so none is spent. */
export interface LeaseReleased {
  readonly type: 'LeaseReleased';
  readonly triggerId: string;
  readonly reason: string;
  readonly nextAttemptAt: number;
}

/** A worker's heartbeat has moved the end of its lease. */
export interface LeaseExtended {
  readonly type: 'LeaseExtended';
  readonly triggerId: string;
  readonly until: number;
}

export interface TriggerCancelRequested {
  readonly type: 'TriggerCancelRequested';
  readonly triggerId: string;
  readonly purge: boolean;
}

export interface TriggerCancelled extends Subject {
  readonly type: 'TriggerCancelled';
  /** The failed attempt that the cancel had to wait for, if any. */
  readonly failure: AttemptResult | null;
}

export interface TriggerExpired extends Subject {
  readonly type: 'TriggerExpired';
  /** The failed attempt whose retry would have come too late, if any. */
  readonly failure: AttemptResult | null;
}

/** The trigger is erased, and whoever keeps a copy of it should erase that too. */
export interface TriggerPurged extends Subject {
  readonly type: 'TriggerPurged';
}

/** A schedule was created or changed. */
export interface ScheduleDefined {
  readonly type: 'ScheduleDefined';
  readonly schedule: Omit<Schedule, 'type'>;
}

export interface ScheduleAdvanced extends ScheduleName {
  readonly type: 'ScheduleAdvanced';
  readonly progress: ScheduleProgress;
}

export interface ScheduleDeleted extends ScheduleName {
  readonly type: 'ScheduleDeleted';
  readonly doneThrough: number;
  /** As a `Tombstone` has it. */
  readonly goneAt: number | null;
}

export interface JobChanged<Type> {
  readonly type: Type;
  /** The whole of it, as it now is. */
  readonly job: Omit<Job, 'type'>;
}

export type JobEvent =
  JobChanged<'JobStarted'> | JobChanged<'JobAdvanced'> | JobChanged<'JobEnded'>;

export type RefusalReason =
  | RejectionReason
  | PatchFault
  | 'trigger_not_found'
  | 'already_delivered'
  | 'already_rejected'
  | 'not_updatable'
  | 'too_many_jobs'
  | 'schedule_not_found'
  | 'schedule_runs_elsewhere';

/** A record of an intake topic was refused, and its producer waits for no verdict. */
export interface RequestRefused {
  readonly type: 'RequestRefused';
  readonly topic: string;
  readonly partition: number;
  readonly offset: number;
  readonly caller: string;
  readonly reason: RefusalReason;
  /** The trigger that it named, or that held its key. */
  readonly triggerId: string | null;
  readonly key: string | null;
  /** The schedule that it named. */
  readonly name: string | null;
}

export interface SourceAdvanced extends Omit<Source, 'type'> {
  readonly type: 'SourceAdvanced';
}

export interface RowImported {
  readonly type: 'RowImported';
  readonly row: PortableRow | KeyHolder;
}

export interface NoticeChanged {
  readonly type: 'NoticeChanged';
  readonly notice: LatestNotice;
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
  | TriggerUpdated
  | ReservationChanged
  | TriggerAliased
  | TriggerRejected
  | TriggerFired
  | TriggerDelivered
  | TriggerRetried
  | TriggerDeadLettered
  | TriggerReplayed
  | LeaseReleased
  | LeaseExtended
  | TriggerCancelRequested
  | TriggerCancelled
  | TriggerExpired
  | TriggerPurged
  | ScheduleDefined
  | ScheduleAdvanced
  | ScheduleDeleted
  | JobEvent
  | RequestRefused
  | SourceAdvanced
  | NoticeChanged
  | RowImported
  | RowForgotten
  | WriterAdvanced;

export function subjectOf({
  triggerId,
  registration: { caller, key },
}: Pick<Trigger, 'triggerId' | 'registration'>): Subject {
  return { triggerId, caller, key };
}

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
