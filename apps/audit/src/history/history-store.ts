import {
  type HistoryQuestion,
  joinDestinations,
  joinGroups,
  joinStatistics,
  type Parts,
  type Queries,
  type QueryName,
} from '@tocsin/history';
import type { LogRecord } from '@tocsin/log';
import type { KeyValueStore } from '@tocsin/store';
import { OneAtATime } from '@tocsin/system';
import { findRecord, listDeadLetters, listTriggers } from './page-queries';
import { type HistoryCheckpoint, PartitionHistory, type Retentions } from './partition-history';
import { readRunResults } from './run-results';
import { readDestinations, readGroups, readQueues, readStatistics } from './tally-queries';

/** Runs one read of the store, between two changes to it. */
type InTurn = <Result>(read: () => Promise<Result>) => Promise<Result>;

type Answerer<Name extends QueryName> = (
  inTurn: InTurn,
  histories: readonly PartitionHistory[],
  caller: string,
  query: Queries[Name],
) => Promise<Parts[Name]>;

const ofAll =
  <Query, Part>(
    read: (histories: readonly PartitionHistory[], caller: string, query: Query) => Promise<Part>,
  ) =>
  (inTurn: InTurn, histories: readonly PartitionHistory[], caller: string, query: Query) =>
    inTurn(() => read(histories, caller, query));

/** Each partition takes a turn of its own, so that other callers' queries get in between. */
const ofEach =
  <Query, Part>(
    read: (history: PartitionHistory, caller: string, query: Query) => Promise<Part>,
    join: (parts: Part[]) => Part,
  ) =>
  async (inTurn: InTurn, histories: readonly PartitionHistory[], caller: string, query: Query) => {
    const parts: Part[] = [];
    for (const history of histories) parts.push(await inTurn(() => read(history, caller, query)));
    return join(parts);
  };

/** The API shows far fewer, and the rest would cost the main thread to copy and encode. */
const MAX_DESTINATIONS_ANSWERED = 5000;

const ANSWERERS: { readonly [Name in QueryName]: Answerer<Name> } = {
  triggers: ofAll(listTriggers),
  deadLetters: ofAll(listDeadLetters),
  record: ofAll(findRecord),
  statistics: ofEach(readStatistics, joinStatistics),
  groups: ofEach(readGroups, joinGroups),
  destinations: ofEach(readDestinations, (parts) =>
    joinDestinations(parts).slice(0, MAX_DESTINATIONS_ANSWERED),
  ),
  queues: ofEach(readQueues, (parts) =>
    joinDestinations(parts).slice(0, MAX_DESTINATIONS_ANSWERED),
  ),
  runResults: ofEach(readRunResults, (parts) => parts.flat()),
  lags: () => Promise.resolve(null),
};

/** Journal records, end to end, so that they cross to another thread without a second copy. */
export interface Batch {
  readonly firstOffset: number;
  readonly lengths: readonly number[];
  readonly bytes: ArrayBuffer;
}

export function batchOf(records: readonly LogRecord[]): Batch {
  const lengths = records.map(({ value }) => value.length);
  const bytes = Buffer.allocUnsafeSlow(lengths.reduce((sum, length) => sum + length, 0));
  records.reduce((end, { value }) => end + value.copy(bytes, end), 0);
  return { firstOffset: records[0]?.offset ?? 0, lengths, bytes: bytes.buffer };
}

/** A process's history. Calls take turns, so that a query never sees a trigger between two lists. */
export class HistoryStore {
  private readonly partitions = new Map<number, PartitionHistory>();
  private readonly turns = new OneAtATime();

  constructor(private readonly store: KeyValueStore) {}

  checkpoint(partition: number): Promise<HistoryCheckpoint | undefined> {
    return this.turns.run(() => this.of(partition).checkpoint());
  }

  recount(partition: number, after: string): Promise<string | undefined> {
    return this.turns.run(() => this.of(partition).recount(after));
  }

  begin(partition: number, startOffset: number, endOffset: number): Promise<HistoryCheckpoint> {
    return this.turns.run(() => this.of(partition).begin(startOffset, endOffset));
  }

  project(partition: number, from: HistoryCheckpoint, batch: Batch): Promise<HistoryCheckpoint> {
    let end = 0;
    const records = batch.lengths.map((length, index) => ({
      offset: batch.firstOffset + index,
      value: Buffer.from(batch.bytes, (end += length) - length, length),
    }));
    return this.turns.run(() => this.of(partition).project(from, records));
  }

  forget(partition: number, retentions: Retentions, now: number): Promise<boolean> {
    return this.turns.run(() => this.of(partition).forget(retentions, now));
  }

  answer<Name extends QueryName>(question: HistoryQuestion<Name>): Promise<Parts[Name]> {
    const { partitions, caller, name, query } = question;
    const answer: Answerer<Name> = ANSWERERS[name];
    const histories = partitions.map((partition) => this.of(partition));
    return answer((read) => this.turns.run(read), histories, caller, query);
  }

  reset(): Promise<void> {
    return this.turns.run(() => {
      this.partitions.clear();
      return this.store.reset();
    });
  }

  close(): Promise<void> {
    return this.turns.run(() => this.store.close());
  }

  private of(partition: number): PartitionHistory {
    const history = this.partitions.get(partition) ?? new PartitionHistory(this.store, partition);
    this.partitions.set(partition, history);
    return history;
  }
}

export type HistoryStoreApi = Pick<HistoryStore, keyof HistoryStore>;
