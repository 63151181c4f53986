import type { Registration } from '../trigger';

export const OVERLAP_POLICIES = ['allow', 'skip', 'queue'] as const;
export type OverlapPolicy = (typeof OVERLAP_POLICIES)[number];

export const CATCH_UP_POLICIES = ['latest', 'all', 'skip'] as const;
export type CatchUpPolicy = (typeof CATCH_UP_POLICIES)[number];

export const SCHEDULE_STATUSES = ['active', 'paused', 'finished'] as const;

export const MAX_BACKFILL_RUNS = 10_000;

export const CRON_DIALECTS = ['debian', 'kubernetes', 'quartz', 'spring', 'aws'] as const;
export type CronDialect = (typeof CRON_DIALECTS)[number];

export interface Cron {
  readonly type: 'Cron';
  readonly expression: string;
  readonly timezone: string;
  /** Null is `debian`, for an expression that release 0.1.0 can read too. */
  readonly dialect: CronDialect | null;
}

/** An interval counts from `startAt`, or else from when its schedule was created. */
export type Recurrence = Cron | { readonly type: 'Interval'; readonly everyMs: number };

/** What each run inherits. */
export interface RunTemplate extends Pick<
  Registration,
  'queue' | 'priority' | 'delivery' | 'retry' | 'tags'
> {
  readonly jitterMs: number;
  readonly expiresAfterMs: number | null;
}

/** What a caller asked for. */
export interface ScheduleDefinition {
  readonly recurrence: Recurrence;
  /** Both bounds are inclusive. */
  readonly startAt: number | null;
  readonly endAt: number | null;
  readonly maxRuns: number | null;
  readonly overlap: OverlapPolicy;
  readonly catchUp: CatchUpPolicy;
  readonly template: RunTemplate;
  /** The label of the file for `apply` that it belongs to. */
  readonly owner: string | null;
  /** The regions that have it, in the order in which they are to run it. Null unless it is global. */
  readonly regions: readonly string[] | null;
  /** A digest of the request. The definition cannot be compared, since sealing differs each time. */
  readonly fingerprint: string;
}

export interface UpcomingRun {
  readonly triggerId: string;
  readonly slotAt: number;
  readonly fireAt: number;
}

/**
 * How far a schedule has got. An active one has an upcoming run, or a time to wake and plan one, or
 * else it waits for its last run to end, or for its region to come on duty.
 */
export interface ScheduleProgress {
  readonly status: (typeof SCHEDULE_STATUSES)[number];
  readonly upcoming: UpcomingRun | null;
  readonly wakeAt: number | null;
  /** No slot up to this moment gets a run any more. It never goes back. */
  readonly doneThrough: number;
  /** Later slots that get none either, since their runs were cancelled or moved ahead of time. */
  readonly spent: readonly number[];
  /** The slots whose runs have fired or were moved. */
  readonly runs: number;
  readonly lastRunId: string | null;
  /** When a global schedule was last paused or resumed, so that the later of two such calls holds. It is 0 if no schedule of this name has been global. */
  readonly switchedAt: number;
}

export interface Schedule {
  readonly type: 'Schedule';
  readonly caller: string;
  readonly name: string;
  readonly definition: ScheduleDefinition;
  readonly createdAt: number;
  readonly updatedAt: number;
  readonly progress: ScheduleProgress;
}

/** What a deleted schedule leaves for a while, so that a new one of its name repeats no slot. */
export interface Tombstone {
  readonly type: 'Tombstone';
  readonly caller: string;
  readonly name: string;
  readonly doneThrough: number;
  /** For a global schedule: no older copy from another region brings it back. */
  readonly goneAt: number | null;
  readonly at: number;
}

/** The times of a cron expression, or null where there is none. */
export interface Calendar {
  /** Strictly after. */
  nextRun(
    expression: string,
    timezone: string,
    after: number,
    dialect: CronDialect | null,
  ): number | null;
  latestRun(
    expression: string,
    timezone: string,
    atOrBefore: number,
    dialect: CronDialect | null,
  ): number | null;
}
