import type {
  DeadLetterFilter,
  DeadLetterGroups,
  DestinationBacklog,
  PageQuery,
  RunResults,
  TriggerFilter,
  Window,
} from '@tocsin/domain';
import type { PartitionLag } from './history';
import type { Tally } from './tally';

interface Paging extends Omit<PageQuery, 'cursor'> {
  /** The sort key of the last item that has been seen. */
  readonly after: string | null;
}

/** What can be asked of history, for one caller. */
export interface Queries {
  readonly triggers: Paging & { readonly filter: TriggerFilter };
  readonly deadLetters: Paging & { readonly filter: DeadLetterFilter };
  readonly record: { readonly triggerId: string };
  readonly statistics: Window & { readonly stepMs: number; readonly now: number };
  readonly groups: object;
  readonly destinations: { readonly now: number };
  readonly queues: { readonly now: number };
  readonly runResults: { readonly names: readonly string[] };
  readonly lags: object;
}

/** Records travel as Avro in base 64, since they hold bytes. An item's `place` is its sort key. */
export interface PagePart {
  readonly items: readonly { readonly place: string; readonly record: string }[];
  /** It has every item up to this sort key. Null if it has all that are left. */
  readonly through: string | null;
}

export interface StatisticsPart {
  /** By status. */
  readonly counts: Tally;
  /** By the start of the step. */
  readonly steps: Readonly<Record<number, Tally>>;
  /** Pending triggers by the minute in which they are due, and by the hour. */
  readonly dueInMinute: Tally;
  readonly dueInHour: Tally;
  readonly overdue: number;
  readonly nextAt: number | null;
}

/** What some partitions have to say to each query. */
export interface Parts {
  readonly triggers: PagePart;
  readonly deadLetters: PagePart;
  readonly record: string | null;
  readonly statistics: StatisticsPart;
  readonly groups: DeadLetterGroups;
  readonly destinations: readonly DestinationBacklog[];
  /** Each has its queue's name as its `destination`, so that they are joined as those are. */
  readonly queues: readonly DestinationBacklog[];
  readonly runResults: readonly (readonly [name: string, results: RunResults])[];
  readonly lags: null;
}

export type QueryName = keyof Queries;

/** One process is asked about all of its partitions at once. */
export interface HistoryQuestion<Name extends QueryName = QueryName> {
  readonly type: 'HistoryQuestion';
  readonly partitions: readonly number[];
  readonly caller: string;
  readonly name: Name;
  readonly query: Queries[Name];
}

export interface HistoryAnswer<Name extends QueryName = QueryName> {
  readonly type: 'HistoryAnswer';
  /** The partitions that the part covers: those of the question that this process has. */
  readonly lags: readonly PartitionLag[];
  readonly part: Parts[Name];
}

/** Puts a question to the process at an address. Undefined if no answer comes. Never rejects. */
export type AskHistory = (
  address: string,
  question: HistoryQuestion,
) => Promise<HistoryAnswer | undefined>;

/** How long a caller waits for history before it gets a 503. */
export const HISTORY_WITHIN_MS = 2000;
