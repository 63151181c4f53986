import type { Status } from './filters';

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export const MAX_WINDOW_MS = 31 * DAY_MS;

/** It is widened to whole steps. A step is a minute up to 3 hours, an hour up to 7 days, then a day. */
export interface Window {
  readonly from: number;
  /** After `from`, by `MAX_WINDOW_MS` at most. */
  readonly to: number;
}

/** Of attempts, from when each was due to when it started. Each is at most 10% too high. */
export interface Lateness {
  readonly p50Ms: number;
  readonly p90Ms: number;
  readonly p99Ms: number;
  readonly maxMs: number;
}

export interface Activity {
  readonly registered: number;
  readonly attempts: number;
  readonly delivered: number;
  readonly retried: number;
  /** Dead-lettered. */
  readonly failed: number;
  readonly cancelled: number;
  readonly expired: number;
  /** Null if there was no attempt. */
  readonly lateness: Lateness | null;
}

export interface Step extends Activity {
  /** Its start. */
  readonly at: number;
}

export interface DueCount {
  /** The start of its minute or hour. */
  readonly at: number;
  readonly count: number;
}

export interface Upcoming {
  /** The earliest second in which a pending trigger is due, which may be past. */
  readonly nextAt: number | null;
  /** Pending triggers that were due before this minute. */
  readonly overdue: number;
  /** 60 minutes, starting with this one. */
  readonly minutes: readonly DueCount[];
  /** 24 hours, starting with this one. */
  readonly hours: readonly DueCount[];
}

export interface Statistics extends Window {
  /** Of every trigger in history, whatever the window. */
  readonly counts: Readonly<Record<Status, number>>;
  readonly totals: Activity;
  readonly stepMs: number;
  /** Every step of the window, idle ones too. */
  readonly series: readonly Step[];
  readonly upcoming: Upcoming;
}

/** The most dead-letter groups, or destinations, in one answer. */
export const MAX_GROUPS = 200;

export interface DeadLetterGroup {
  readonly destination: string;
  /** The error of their last attempt. */
  readonly error: string;
  readonly count: number;
  readonly firstFailedAt: number;
  readonly lastFailedAt: number;
}

export interface DeadLetterGroups {
  /** The largest first. */
  readonly groups: readonly DeadLetterGroup[];
  /** Every dead letter, so more than the groups' sum if some groups were left out. */
  readonly total: number;
}

export interface DestinationBacklog {
  readonly destination: string;
  /** Due or not. */
  readonly pending: number;
  /** Those of the pending that are due. */
  readonly backlog: number;
  readonly inFlight: number;
  readonly deadLetters: number;
  /** When the longest waiting of the backlog fell due. */
  readonly oldestDueAt: number | null;
}

export interface QueueBacklog extends Omit<DestinationBacklog, 'destination'> {
  readonly queue: string;
}

/** How a schedule's runs have ended lately. A run that was cancelled does not count. */
export interface RunResults {
  readonly last: {
    readonly triggerId: string;
    readonly status: 'delivered' | 'failed' | 'expired';
    readonly at: number;
    readonly error: string | null;
  };
  /** The runs that have failed or expired since one was delivered. */
  readonly failuresInARow: number;
}
