import {
  MAX_DELAY_SECONDS,
  MAX_JITTER_SECONDS,
  MAX_RUNS,
  MIN_EVERY_SECONDS,
  nameSchema,
  regionsSchema,
  scheduleNameSchema,
  triggerIdSchema as triggerId,
} from '@tocsin/contracts';
import { parseCron } from '@tocsin/cron';
import {
  CATCH_UP_POLICIES,
  CRON_DIALECTS,
  MAX_SPENT_SLOTS,
  OVERLAP_POLICIES,
  SCHEDULE_STATUSES,
  shardOfKey,
} from '@tocsin/domain';
import { z } from 'zod';
import { counter, instant, list, oneOf, record, shardOfId, whole } from './field.schemas';
import { fingerprint, inherited } from './registration.schema';

/* Every message is worded to follow the name of its field. */

const text = z.string('must be a string.');

/** The release that imports may know other zones than the one that exported. */
const cron = record({
  type: z.literal('Cron'),
  expression: text,
  timezone: text,
  dialect: oneOf(CRON_DIALECTS).nullable().default(null),
}).check(({ value, issues }) => {
  const parsed =
    issues.length === 0 ? parseCron(value.expression, value.timezone, value.dialect) : undefined;
  if (parsed?.ok !== false) return;
  issues.push({ code: 'custom', message: `cannot be used: ${parsed.detail}`, input: value });
});

const interval = record({
  type: z.literal('Interval'),
  everyMs: whole(MIN_EVERY_SECONDS * 1000, MAX_DELAY_SECONDS * 1000),
});

const definition = record({
  recurrence: z.discriminatedUnion('type', [cron, interval], 'must be a Cron or an Interval.'),
  startAt: instant.nullable(),
  endAt: instant.nullable(),
  maxRuns: whole(1, MAX_RUNS).nullable(),
  overlap: oneOf(OVERLAP_POLICIES),
  catchUp: oneOf(CATCH_UP_POLICIES),
  template: record({
    ...inherited,
    jitterMs: whole(0, MAX_JITTER_SECONDS * 1000),
    expiresAfterMs: whole(1, MAX_DELAY_SECONDS * 1000).nullable(),
  }),
  owner: nameSchema.nullable().default(null),
  regions: regionsSchema.nullable().default(null),
  fingerprint,
});

const progress = record({
  status: oneOf(SCHEDULE_STATUSES),
  upcoming: record({ triggerId, slotAt: instant, fireAt: instant }).nullable(),
  wakeAt: instant.nullable(),
  doneThrough: instant,
  spent: list(instant, 0, MAX_SPENT_SLOTS),
  runs: counter,
  lastRunId: triggerId.nullable(),
  switchedAt: instant.default(0),
}).refine(({ status, upcoming, wakeAt }) => status === 'active' || (upcoming ?? wakeAt) === null, {
  path: ['status'],
  error: 'must be active, unless both upcoming and wakeAt are null.',
});

export const scheduleRow = record({
  type: z.literal('Schedule'),
  caller: nameSchema,
  name: scheduleNameSchema,
  definition,
  createdAt: instant,
  updatedAt: instant,
  progress,
}).check(({ value, issues }) => {
  if (issues.length > 0) return;
  const { upcoming, lastRunId } = value.progress;
  const shard = shardOfKey(value.caller, value.name);
  if ([upcoming?.triggerId, lastRunId].every((id) => !id || shardOfId(id) === shard)) return;
  const message =
    'does not go with this caller and the ids of its runs, so it could not find them. Put back what was changed.';
  issues.push({ code: 'custom', path: ['name'], message, input: value });
});
