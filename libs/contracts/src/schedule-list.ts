import type { RunResults, Schedule, ScheduleFilter } from '@tocsin/domain';
import { parseScheduleFilter } from './audit/query-parser';
import { scheduleNameSchema } from './field.schemas';
import { DEFAULT_PAGE_ITEMS, MAX_PAGE_ITEMS } from './limits';
import { refusal } from './problem';
import { renderSchedule } from './schedule-view';

export interface ScheduleListQuery {
  /** The name that the page before ended with. */
  readonly after: string | null;
  readonly limit: number;
  readonly filter?: ScheduleFilter;
}

/** An empty parameter is absent: a paging loop often starts with one. */
export function parseScheduleListQuery(query: Record<string, unknown>): ScheduleListQuery {
  const { cursor = '', limit = '' } = query;
  const filter = parseScheduleFilter(query);
  return {
    ...(Object.keys(filter).length > 0 && { filter }),
    after: cursor === '' ? null : nameIn(cursor),
    limit: limit === '' ? DEFAULT_PAGE_ITEMS : limitOf(limit),
  };
}

/** `next` is the name to go on after, if there may be more. */
export function renderScheduleList(
  { schedules, next }: { readonly schedules: readonly Schedule[]; readonly next: string | null },
  now: number,
  results?: ReadonlyMap<string, RunResults | null>,
): string {
  const items = schedules.map((schedule) =>
    renderSchedule(schedule, now, undefined, results?.get(schedule.name)),
  );
  const nextCursor = next === null ? null : cursorOf(next);
  return `{"items":[${items.join()}],"nextCursor":${JSON.stringify(nextCursor)}}`;
}

/** It goes in a URL with no escaping. The line break shows that it has not been cut short. */
function cursorOf(name: string): string {
  return Buffer.from(`${name}\n`).toString('base64url');
}

function nameIn(cursor: unknown): string {
  const text = typeof cursor === 'string' ? Buffer.from(cursor, 'base64url').toString() : '';
  const name = text.slice(0, -1);
  if (scheduleNameSchema.safeParse(name).success && cursorOf(name) === cursor) return name;
  const detail =
    "cursor must be given once, and be a page's nextCursor. Leave it out for the first.";
  throw refusal('invalid_field', detail, 'cursor');
}

function limitOf(limit: unknown): number {
  const count = typeof limit === 'string' && /^\d+$/.test(limit) ? Number(limit) : 0;
  if (count >= 1 && count <= MAX_PAGE_ITEMS) return count;
  const detail = `limit must be given once, as a whole number from 1 to ${MAX_PAGE_ITEMS}.`;
  throw refusal('invalid_field', detail, 'limit');
}
