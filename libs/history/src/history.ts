import type {
  Answered,
  DeadLetterFilter,
  DeadLetterGroups,
  DestinationBacklog,
  HistoryRecord,
  Page,
  PageQuery,
  QueueBacklog,
  Recorded,
  RunResults,
  Statistics,
  Trigger,
  TriggerFilter,
  Window,
} from '@tocsin/domain';

/** Some partitions have nobody to answer for them, and a partial answer would mislead. */
export interface Unavailable {
  readonly type: 'Unavailable';
  readonly partitions: readonly number[];
}

/** The cursor is not one that this list gave out for this filter. */
export interface BadCursor {
  readonly type: 'BadCursor';
}

export type Answer<Value> = Answered<Value> | Unavailable;

export interface PartitionLag {
  readonly partition: number;
  /** The advertised URL of the process that keeps its history. */
  readonly auditor: string;
  readonly lagMs: number;
  /** Journal records that are not in history yet. */
  readonly lagRecords: number;
}

/** The API's way to the audit role's projections. No call rejects, and each ends within seconds. */
export interface History {
  /** In the order of `fireAt`, and then of id. */
  triggers(
    caller: string,
    filter: TriggerFilter,
    page: PageQuery,
  ): Promise<Answer<Page<Recorded>> | BadCursor>;
  /** Null if it is unknown, purged or another caller's. An alias gives the trigger it stands for. */
  record(caller: string, triggerId: string): Promise<Answer<HistoryRecord<Recorded> | null>>;
  statistics(caller: string, window: Window): Promise<Answer<Statistics>>;
  /** In the order of their failure, which is their `statusAt`, and then of id. */
  deadLetters(
    caller: string,
    filter: DeadLetterFilter,
    page: PageQuery,
  ): Promise<Answer<Page<Trigger>> | BadCursor>;
  deadLetterGroups(caller: string): Promise<Answer<DeadLetterGroups>>;
  /** Those that have unfinished triggers or dead letters, the longest overdue first. */
  destinations(caller: string): Promise<Answer<readonly DestinationBacklog[]>>;
  /** The same for queues. */
  queues(caller: string): Promise<Answer<readonly QueueBacklog[]>>;
  /** By the schedules' names. It waits only briefly, and leaves out what nobody answers for. */
  runResults(caller: string, names: readonly string[]): Promise<Map<string, RunResults | null>>;
  /** Of the partitions that somebody answers for. */
  lags(): Promise<readonly PartitionLag[]>;
}

/** The caller under which the triggers of all callers are counted and listed. No caller can be so named. */
export const EVERYONE = '*';
