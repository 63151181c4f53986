import {
  type Answered,
  callerOf,
  type DeadLetterGroups,
  type HistoryRecord,
  latenessMsOf,
  type Page,
  type Recorded,
  type Statistics,
  type TimelineEntry,
  type WaitCause,
} from '@tocsin/domain';
import { formatInstant, formatInstantOrNull } from '../time';
import { problemOfRejection } from '../trigger-problems';
import { attemptViewOf, renderTrigger } from '../trigger-view';
import { waitViewOf } from '../wait-view';
import type {
  DeadLetterGroupList,
  TriggerEvents,
  TriggerEventView,
} from './audit-response.schemas';
import type { Stats } from './figure.schemas';

export const renderWithCaller = (row: Recorded): string =>
  `{"caller":${JSON.stringify(callerOf(row))},${renderTrigger(row).slice(1)}`;

export function renderTriggerList(
  { value, lagMs }: Answered<Page<Recorded>>,
  render: (row: Recorded) => string = renderTrigger,
): string {
  const items = value.items.map((row) => render(row)).join();
  return `{"items":[${items}],"nextCursor":${JSON.stringify(value.nextCursor)},"lagMs":${lagMs}}`;
}

export function eventsViewOf(
  { row, timeline, omitted }: HistoryRecord<Recorded>,
  lagMs: number,
): TriggerEvents {
  const problem = row.type === 'Rejection' ? problemOfRejection(row) : undefined;
  const items = timeline.map((entry) => ({ ...eventViewOf(entry), problem }));
  return { triggerId: row.triggerId, items, omitted, lagMs };
}

/** What does not apply is undefined, and so is left out of the JSON. */
function eventViewOf(entry: TimelineEntry): TriggerEventView {
  const { type, at, fireAt, isReplacement, attempt, dueAt, result, reason, nextAttemptAt } = entry;
  return {
    type,
    at: formatInstant(at),
    fireAt: formatInstantOrNull(fireAt) ?? undefined,
    isReplacement: isReplacement ?? undefined,
    attempt: attempt ?? undefined,
    dueAt: formatInstantOrNull(dueAt) ?? undefined,
    ...(reason !== null && reasonViewOf(type, reason)),
    nextAttemptAt: formatInstantOrNull(nextAttemptAt) ?? undefined,
    ...(result && { ...attemptViewOf(result), latenessMs: latenessMsOf(entry) }),
  };
}

function reasonViewOf(type: TimelineEntry['type'], reason: string): Partial<TriggerEventView> {
  if (type === 'TriggerFired') return { waitedFor: waitViewOf(reason as WaitCause) };
  return type === 'TriggerUpdated' ? { change: reason } : { reason };
}

export function groupsViewOf({ value, lagMs }: Answered<DeadLetterGroups>): DeadLetterGroupList {
  const items = value.groups.map((group) => ({
    ...group,
    firstFailedAt: formatInstant(group.firstFailedAt),
    lastFailedAt: formatInstant(group.lastFailedAt),
  }));
  return { items, total: value.total, lagMs };
}

export function statsViewOf({ value, lagMs }: Answered<Statistics>, now: number): Stats {
  const { counts, from, to, stepMs, totals, series, upcoming } = value;
  const seconds = Math.max((Math.min(to, now) - from) / 1000, 1);
  const rateOf = (count: number): number => Number((count / seconds).toPrecision(4));
  return {
    counts,
    from: formatInstant(from),
    to: formatInstant(to),
    stepSeconds: stepMs / 1000,
    totals,
    rates: {
      registeredPerSecond: rateOf(totals.registered),
      attemptsPerSecond: rateOf(totals.attempts),
      deliveredPerSecond: rateOf(totals.delivered),
      failedPerSecond: rateOf(totals.failed),
    },
    series: series.map(dated),
    upcoming: {
      nextAt: formatInstantOrNull(upcoming.nextAt),
      overdue: upcoming.overdue,
      minutes: upcoming.minutes.map(dated),
      hours: upcoming.hours.map(dated),
    },
    lagMs,
  };
}

function dated<Point extends { at: number }>(point: Point): Omit<Point, 'at'> & { at: string } {
  return { ...point, at: formatInstant(point.at) };
}
