import type { AgendaEntry } from '../agenda';
import type { Event } from '../events';
import type { State } from '../state';

export interface TagCancellation {
  readonly type: 'TagCancellation';
  readonly tag: string;
  /** The triggers that it has ended. */
  readonly cancelled: number;
  /** The triggers that it has found under a lease, and that will not be retried. */
  readonly inFlight: number;
}

/** What a job is to do, and what has come of it so far. */
export type Task = TagCancellation;

/** An input whose effect has no bound. It goes along an agenda, a page at a time. */
export interface Job {
  readonly type: 'Job';
  readonly caller: string;
  readonly jobId: string;
  /** Counts its caller's jobs in the partition, from 1. */
  readonly number: number;
  readonly startedAt: number;
  readonly endedAt: number | null;
  /** The last entry that it has dealt with. */
  readonly cursor: Pick<AgendaEntry, 'at' | 'key'>;
  readonly task: Task;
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

/** The part of an agenda that a job has yet to go through. */
export interface Stretch {
  readonly after: AgendaEntry;
  readonly beforeAt: number;
}

/** All that sets one kind of job apart. */
export interface JobKind {
  stretchOf(job: Job): Stretch;
  /** Rows that it puts in place at its start. Those that are still its own go at its end. */
  rowsHeldBy(job: Job): TagBlock[];
  /** An entry may be out of date. It may lead to `MAX_EVENT_BYTES_PER_ENTRY` at most. */
  takePage(
    state: State,
    job: Job,
    entries: readonly AgendaEntry[],
  ): { events: Event[]; task: Task };
}

/** For each caller in each partition. */
export const MAX_RUNNING_JOBS = 10_000;
export const MAX_EVENT_BYTES_PER_ENTRY = 1000;
