import {
  DAY_MS,
  type DeadLetterGroup,
  type DeadLetterGroups,
  type DestinationBacklog,
  HOUR_MS,
  MAX_GROUPS,
  MINUTE_MS,
} from '@tocsin/domain';
import {
  add,
  earlier,
  EVERYONE,
  type Queries,
  startOfStep,
  type StatisticsPart,
  type Tally,
} from '@tocsin/history';
import type { KeyRange } from '@tocsin/store';
import { deadLetterFacetFor } from './facets';
import { afterTime, allUnder, timeIn, timesUnder } from './keys';
import { ListReader } from './list-reader';
import type { PartitionHistory } from './partition-history';
import { tallyIn } from './tallies';

/** The most tallies of one kind that a query reads from one partition. */
const MAX_TALLIES = 10_000;
const SECOND_MS = 1000;

interface Named {
  /** What follows the prefix in its key. */
  readonly name: string;
  readonly tally: Tally;
}

async function talliesIn(
  { store }: PartitionHistory,
  prefix: string,
  range: KeyRange = allUnder(prefix),
  count = MAX_TALLIES,
): Promise<Named[]> {
  const found = await store.scan(range, { count, bytes: Infinity });
  return found.map(({ key, value }) => ({ name: key.slice(prefix.length), tally: tallyIn(value) }));
}

/** The counts of a tally whose name is a time, each with the time that it stands for. */
function timed({ name, tally }: Named, unitMs: number): [at: number, count: number][] {
  return Object.entries(tally).map(([unit, count]) => [
    timeIn(name) + Number(unit) * unitMs,
    count,
  ]);
}

async function countsOf({ keys, store }: PartitionHistory, caller: string): Promise<Tally> {
  return tallyIn((await store.get([keys.counts(caller)]))[0]);
}

export async function readStatistics(
  history: PartitionHistory,
  caller: string,
  { from, to, stepMs, now }: Queries['statistics'],
): Promise<StatisticsPart> {
  const { keys } = history;
  const [stepsKey, hoursKey] = [keys.steps(caller, stepMs), keys.dueInHours(caller)];
  const [counts, steps, hours, nextAt] = await Promise.all([
    countsOf(history, caller),
    talliesIn(history, stepsKey, timesUnder(stepsKey, from, to - 1)),
    talliesIn(history, hoursKey, timesUnder(hoursKey, -Infinity, now + DAY_MS)),
    firstDueAt(history, caller),
  ]);

  const thisMinute = startOfStep(now, MINUTE_MS);
  const [dueInMinute, dueInHour] = [{}, {}];
  let overdue = 0;
  for (const [at, count] of hours.flatMap((hour) => timed(hour, MINUTE_MS))) {
    if (at < thisMinute) overdue += count;
    else add(dueInHour, startOfStep(at, HOUR_MS), count);
    if (at >= thisMinute && at < thisMinute + HOUR_MS) add(dueInMinute, at, count);
  }
  const byStart = Object.fromEntries(steps.map(({ name, tally }) => [timeIn(name), tally]));
  return { counts, steps: byStart, dueInMinute, dueInHour, overdue, nextAt };
}

async function firstDueAt(history: PartitionHistory, caller: string): Promise<number | null> {
  const prefix = history.keys.dueInMinutes(caller);
  const [first] = await talliesIn(history, prefix, allUnder(prefix), 1);
  if (!first) return null;
  const minute = timeIn(first.name);
  const destinations = await talliesIn(history, prefix, timesUnder(prefix, minute, minute));
  return destinations.flatMap((each) => timed(each, SECOND_MS)[0]?.[0] ?? []).reduce(earlier, null);
}

export function readDestinations(
  history: PartitionHistory,
  caller: string,
  { now }: Queries['destinations'],
): Promise<DestinationBacklog[]> {
  const { keys } = history;
  return readBacklogs(history, keys.destinations(caller), keys.dueInMinutes(caller), now);
}

export function readQueues(
  history: PartitionHistory,
  caller: string,
  { now }: Queries['queues'],
): Promise<DestinationBacklog[]> {
  const { keys } = history;
  return readBacklogs(history, keys.queues(caller), keys.dueInQueues(caller), now);
}

/** Each caller that has dead letters in the partition. */
export async function callersWithDeadLetters(history: PartitionHistory): Promise<string[]> {
  const counts = await talliesIn(history, history.keys.counts(''));
  return counts
    .filter(({ name, tally }) => name !== EVERYONE && tally.failed)
    .map(({ name }) => name);
}

async function readBacklogs(
  history: PartitionHistory,
  statusesKey: string,
  minutesKey: string,
  now: number,
): Promise<DestinationBacklog[]> {
  const [destinations, minutes] = await Promise.all([
    talliesIn(history, statusesKey),
    talliesIn(history, minutesKey, timesUnder(minutesKey, -Infinity, now)),
  ]);
  const backlogs = new Map<string, { backlog: number; oldestDueAt: number | null }>();
  for (const minute of minutes) {
    for (const [at, count] of timed(minute, SECOND_MS).filter(([at]) => at + SECOND_MS <= now)) {
      const { backlog = 0, oldestDueAt = at } = backlogs.get(afterTime(minute.name)) ?? {};
      backlogs.set(afterTime(minute.name), { backlog: backlog + count, oldestDueAt });
    }
  }
  return destinations.map(({ name, tally }) => ({
    destination: name,
    pending: tally.pending ?? 0,
    inFlight: tally.in_flight ?? 0,
    deadLetters: tally.failed ?? 0,
    ...(backlogs.get(name) ?? { backlog: 0, oldestDueAt: null }),
  }));
}

export async function readGroups(
  history: PartitionHistory,
  caller: string,
): Promise<DeadLetterGroups> {
  const failedAt = async (facet: string, order: 'asc' | 'desc'): Promise<number> => {
    const span = { order, from: undefined, to: undefined, after: null };
    const reader = new ListReader(history, history.keys.list(caller, facet), span, 1);
    await reader.fill();
    return timeIn(reader.first ?? '');
  };
  const groupOf = async ({ name, tally }: Named): Promise<DeadLetterGroup> => {
    const [destination, error] = JSON.parse(name) as [string, string];
    const facet = deadLetterFacetFor({ destination, error });
    const firstFailedAt = await failedAt(facet, 'asc');
    const lastFailedAt = await failedAt(facet, 'desc');
    return { destination, error, count: tally.failed ?? 0, firstFailedAt, lastFailedAt };
  };
  const largest = (await talliesIn(history, history.keys.groups(caller)))
    .sort((a, b) => (b.tally.failed ?? 0) - (a.tally.failed ?? 0))
    .slice(0, MAX_GROUPS);
  const groups = await Promise.all(largest.map(groupOf));
  return { groups, total: (await countsOf(history, caller)).failed ?? 0 };
}
