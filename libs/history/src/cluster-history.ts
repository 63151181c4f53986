import {
  byKey,
  type DeadLetterFilter,
  type DeadLetterGroups,
  type DestinationBacklog,
  type HistoryRecord,
  MAX_GROUPS,
  MAX_PAGE_ITEMS,
  type Page,
  type PageQuery,
  partitionOf,
  partitionOfRef,
  partitionOfSchedule,
  type QueueBacklog,
  type Recorded,
  type RunResults,
  type Statistics,
  type Trigger,
  type TriggerFilter,
  type Window,
} from '@tocsin/domain';
import { recordFormat } from '@tocsin/formats';
import type { Context } from '@tocsin/runtime';
import { joinDestinations, joinGroups } from './groups';
import type { Answer, BadCursor, History, PartitionLag } from './history';
import { HistoryClient } from './history-client';
import { Cursors, joinPages } from './parts';
import type { AskHistory, Parts, Queries, QueryName } from './questions';
import { joinStatistics, statisticsOf, statisticsQueryOf } from './statistics';

/** For a part of an answer that is worth having without it. */
const BRIEFLY_MS = 500;

const decode = (text: string): HistoryRecord<Recorded> =>
  recordFormat.decode(Buffer.from(text, 'base64')) as HistoryRecord<Recorded>;

/** Joins the answers of the processes that keep history into one. */
export class ClusterHistory implements History {
  private readonly client: HistoryClient;

  constructor(
    private readonly context: Pick<Context, 'clock' | 'log' | 'topics'>,
    ask: AskHistory,
  ) {
    this.client = new HistoryClient(context, ask);
  }

  triggers(
    caller: string,
    filter: TriggerFilter,
    page: PageQuery,
  ): Promise<Answer<Page<Recorded>> | BadCursor> {
    return this.list(caller, 'triggers', filter, page);
  }

  deadLetters(
    caller: string,
    filter: DeadLetterFilter,
    page: PageQuery,
  ): Promise<Answer<Page<Trigger>> | BadCursor> {
    return this.list(caller, 'deadLetters', filter, page);
  }

  record(caller: string, triggerId: string): Promise<Answer<HistoryRecord<Recorded> | null>> {
    const partition = partitionOf(triggerId, this.context.topics.partitionCount);
    const join = ([text]: readonly (string | null)[]) => (text ? decode(text) : null);
    return this.answer(caller, 'record', { triggerId }, join, [partition]);
  }

  statistics(caller: string, window: Window): Promise<Answer<Statistics>> {
    const query = statisticsQueryOf(window, this.context.clock.now());
    return this.answer(caller, 'statistics', query, (parts) =>
      statisticsOf(joinStatistics(parts), query),
    );
  }

  deadLetterGroups(caller: string): Promise<Answer<DeadLetterGroups>> {
    return this.answer(caller, 'groups', {}, joinGroups);
  }

  destinations(caller: string): Promise<Answer<readonly DestinationBacklog[]>> {
    // Backlogs are counted by whole seconds, and equal questions can share an answer.
    const now = Math.floor(this.context.clock.now() / 1000) * 1000;
    return this.answer(caller, 'destinations', { now }, (parts) =>
      joinDestinations(parts).slice(0, MAX_GROUPS),
    );
  }

  queues(caller: string): Promise<Answer<readonly QueueBacklog[]>> {
    const now = Math.floor(this.context.clock.now() / 1000) * 1000;
    return this.answer(caller, 'queues', { now }, (parts) =>
      joinDestinations(parts)
        .slice(0, MAX_PAGE_ITEMS)
        .map(({ destination, ...counts }) => ({ queue: destination, ...counts })),
    );
  }

  async runResults(
    caller: string,
    names: readonly string[],
  ): Promise<Map<string, RunResults | null>> {
    const partitionOfName = (name: string): number =>
      partitionOfSchedule(caller, name, this.context.topics.partitionCount);
    const partitions = [...new Set(names.map(partitionOfName))];
    const { answers, missing } = await this.client.gather(
      { type: 'HistoryQuestion', partitions, caller, name: 'runResults', query: { names } },
      BRIEFLY_MS,
    );
    const found = new Map(answers.flatMap(({ part }) => part));
    const answered = names.filter((name) => !missing.includes(partitionOfName(name)));
    return new Map(answered.map((name) => [name, found.get(name) ?? null]));
  }

  async lags(): Promise<readonly PartitionLag[]> {
    const { partitions } = this.context.topics;
    const { answers } = await this.client.gather(
      { type: 'HistoryQuestion', partitions, caller: '', name: 'lags', query: {} },
      BRIEFLY_MS,
    );
    return answers.flatMap(({ lags }) => lags);
  }

  private async list<Item extends Recorded>(
    caller: string,
    name: 'triggers' | 'deadLetters',
    filter: TriggerFilter & DeadLetterFilter,
    { cursor, ...page }: PageQuery,
  ): Promise<Answer<Page<Item>> | BadCursor> {
    const cursors = new Cursors([caller, name, Object.entries(filter).sort(), page.order]);
    const after = cursors.keyIn(cursor);
    if (after === undefined) return { type: 'BadCursor' };
    const { partitionCount } = this.context.topics;
    const ofKey =
      filter.key === undefined
        ? undefined
        : [partitionOfRef(caller, byKey(filter.key), partitionCount)];
    return this.answer(
      caller,
      name,
      { ...page, after, filter },
      (parts) => {
        const { items, through } = joinPages(parts, page);
        return {
          items: items.map(({ record }) => decode(record).row as Item),
          nextCursor: cursors.after(through),
        };
      },
      ofKey,
    );
  }

  private async answer<Name extends QueryName, Value>(
    caller: string,
    name: Name,
    query: Queries[Name],
    join: (parts: readonly Parts[Name][]) => Value,
    partitions = this.context.topics.partitions,
  ): Promise<Answer<Value>> {
    const question = { type: 'HistoryQuestion', partitions, caller, name, query } as const;
    const { answers, missing } = await this.client.gather(question);
    if (missing.length > 0) return { type: 'Unavailable', partitions: missing };
    const lagMs = Math.max(...answers.flatMap(({ lags }) => lags.map((lag) => lag.lagMs)));
    return { type: 'Answered', value: join(answers.map(({ part }) => part)), lagMs };
  }
}
