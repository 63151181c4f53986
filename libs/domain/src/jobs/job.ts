import type { IndexEntry } from '../indexes';
import type { DecisionContext } from '../decision';
import type { Event } from '../events';
import type { CancelFilter } from '../matching';
import type { State } from '../state';

export interface CancelTotals {
  /** The triggers that it has ended. */
  readonly cancelled: number;
  /** The triggers that it has found under a lease, and that will not be retried. */
  readonly inFlight: number;
}

export interface TagCancellation extends CancelTotals {
  readonly type: 'TagCancellation';
  readonly tag: string;
}

/** Cancels the unfinished runs of a schedule that was deleted. */
export interface RunCancellation extends CancelTotals {
  readonly type: 'RunCancellation';
  readonly name: string;
}

export type Cancellation = TagCancellation | RunCancellation;

/** A run for each slot of a range in the past. */
export interface Backfill {
  readonly type: 'Backfill';
  readonly name: string;
  /** Tells the schedule from a later one of its name. */
  readonly createdAt: number;
  readonly from: number;
  readonly to: number;
  readonly stage: 'counting' | 'running' | 'too_large';
  /** How far this stage has got. */
  readonly after: number;
  readonly slots: number;
  readonly runs: number;
  /** The earliest time for its next run. */
  readonly dueAt: number;
}

interface BulkProgress {
  /** It counts what it would change, and changes nothing. */
  readonly isDryRun: boolean;
  /** The rows that it has looked at, whoever they belong to. */
  readonly examined: number;
}

/** Replaces a URL prefix in schedules, and in triggers that may yet be sent. */
export interface Retarget extends BulkProgress {
  readonly type: 'Retarget';
  readonly from: string;
  readonly to: string;
  readonly triggers: number;
  readonly schedules: number;
}

export interface FilterCancellation extends BulkProgress, CancelTotals {
  readonly type: 'FilterCancellation';
  readonly filter: CancelFilter;
}

/** No index lists what these are about, so they go through the rows themselves. */
export type BulkChange = Retarget | FilterCancellation;

/** What a job is to do, and what has come of it so far. */
export type Task = Cancellation | Backfill | BulkChange;

/** An input whose effect has no bound. It is carried out a page at a time. */
export interface Job<Kind extends Task = Task> {
  readonly type: 'Job';
  readonly caller: string;
  readonly jobId: string;
  /** Its number among its caller's jobs in the partition, from 1. */
  readonly number: number;
  readonly startedAt: number;
  readonly endedAt: number | null;
  /** The last entry that it has dealt with. */
  readonly cursor: Pick<IndexEntry, 'at' | 'key'>;
  readonly task: Kind;
}

/** How many jobs a caller has started in the partition, and how many of them are under way. */
export interface JobBoard {
  readonly type: 'JobBoard';
  readonly caller: string;
  readonly started: number;
  readonly running: number;
}

/** The latest job that is cancelling a tag. It covers all that any earlier one does. */
export interface TagBlock {
  readonly type: 'TagBlock';
  readonly caller: string;
  readonly tag: string;
  readonly jobId: string;
}

/** The same, for the runs of a deleted schedule. */
export interface RunBlock {
  readonly type: 'RunBlock';
  readonly caller: string;
  readonly name: string;
  readonly jobId: string;
}

/** The part of an index that a job has yet to go through. */
export interface IndexRange {
  readonly after: IndexEntry;
  readonly beforeAt: number;
}

export interface JobPage {
  readonly events: Event[];
  readonly task: Task;
  /** Set by a job that reads no index, since only that job knows when it is done. */
  readonly isLast?: boolean;
}

/** All that sets one kind of job apart. */
export interface JobKind<Kind extends Task = Task> {
  /** Undefined for a job that reads no index, and makes up its own pages. */
  rangeOf(job: Job<Kind>): IndexRange | undefined;
  /**
   * The rows that it writes at its start. At its end they are deleted, unless a later job has
   * replaced them.
   */
  blocksOf(job: Job<Kind>): (TagBlock | RunBlock)[];
  /** An entry may be stale. The events for one entry must fit in `MAX_EVENT_BYTES_PER_ENTRY`. */
  takePage(
    state: State,
    job: Job<Kind>,
    entries: readonly IndexEntry[],
    when: DecisionContext,
  ): JobPage;
}

/** For each caller in each partition. */
export const MAX_RUNNING_JOBS = 10_000;
export const MAX_EVENT_BYTES_PER_ENTRY = 1000;
/** A page with no entries counts as this many. Only a page of one large run takes more bytes. */
export const ENTRIES_PER_OWN_PAGE = 100;
