import {
  type DeadLetterFilter,
  MAX_WINDOW_MS,
  type PageQuery,
  type ScheduleFilter,
  type TriggerFilter,
  type Window,
} from '@tocsin/domain';
import type { z } from 'zod';
import { duplicateField } from '../field-names';
import { DEFAULT_WINDOW_SECONDS } from '../limits';
import { refusal } from '../problem';
import { expectInOrder, isGiven, validate } from '../validation';
import {
  deadLetterListQuerySchema,
  queueListQuerySchema,
  scheduleFilterSchema,
  statsQuerySchema,
  triggerListQuerySchema,
} from './filter.schemas';

type Query = Readonly<Record<string, unknown>>;

export interface ListQuery<Filter> {
  readonly filter: Filter;
  readonly page: PageQuery;
}

export function parseTriggerListQuery(query: Query): ListQuery<TriggerFilter> {
  const { order, limit, cursor = null, ...filter } = parseQuery(triggerListQuerySchema, query);
  expectBoundsInOrder(filter);
  return { filter: givenIn(filter), page: { order, limit, cursor } };
}

export function parseDeadLetterListQuery(query: Query): ListQuery<DeadLetterFilter> {
  const { order, limit, cursor = null, ...filter } = parseQuery(deadLetterListQuerySchema, query);
  return { filter: deadLetterFilterOf(filter), page: { order, limit, cursor } };
}

export function deadLetterFilterOf(fields: {
  [Name in keyof DeadLetterFilter]?: DeadLetterFilter[Name] | null;
}): DeadLetterFilter {
  expectBoundsInOrder(fields);
  return givenIn(fields);
}

const BOUNDS = [
  ['from', 'to'],
  ['acceptedFrom', 'acceptedTo'],
  ['failedFrom', 'failedTo'],
] as const;

export function expectBoundsInOrder(
  filter: Partial<Record<(typeof BOUNDS)[number][number], number | null>>,
): void {
  for (const [start, end] of BOUNDS) expectInOrder([start, filter[start]], [end, filter[end]]);
}

export function parseScheduleFilter(query: Query): ScheduleFilter {
  return givenIn(parseQuery(scheduleFilterSchema, query));
}

export function parseWithWork(query: Query): boolean {
  return parseQuery(queueListQuerySchema, query).withWork === 'true';
}

export function parseStatsQuery(query: Query, now: number): Window {
  const fields = parseQuery(statsQuerySchema, query);
  if (isGiven(fields.from) && isGiven(fields.windowSeconds)) {
    const detail = 'from and windowSeconds are both given. Give only one of them.';
    throw refusal('conflicting_fields', detail, 'windowSeconds');
  }
  const to = fields.to ?? now;
  const from = fields.from ?? to - (fields.windowSeconds ?? DEFAULT_WINDOW_SECONDS) * 1000;
  if (from < to && to - from <= MAX_WINDOW_MS) return { from, to };
  const days = MAX_WINDOW_MS / 86_400_000;
  const detail = `from must be before to, which is now by default, and by ${days} days at most. Check both, and their offsets.`;
  throw refusal('invalid_field', detail, 'from');
}

/** An empty parameter is absent: a form sends its blank fields, and a paging loop starts with one. */
function parseQuery<Schema extends z.ZodObject>(schema: Schema, query: Query): z.output<Schema> {
  const given = Object.entries(query).filter(([, value]) => value !== '');
  const repeated = given.find(([, value]) => Array.isArray(value));
  if (repeated !== undefined) throw duplicateField([repeated[0]]);
  return validate(schema, Object.fromEntries(given));
}

type Given<Fields> = { [Name in keyof Fields]?: NonNullable<Fields[Name]> };

function givenIn<Fields extends object>(fields: Fields): Given<Fields> {
  const given = Object.entries(fields).filter(([, value]) => isGiven(value));
  return Object.fromEntries(given) as Given<Fields>;
}
