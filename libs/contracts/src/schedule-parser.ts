import type { Recurrence, SlotRange } from '@tocsin/domain';
import { z } from 'zod';
import { recurrenceOfCron } from './cron-parser';
import { scheduleNameSchema } from './field.schemas';
import { readBatchBody, readBody, readTriggerBody, type TriggerBody } from './json/body-reader';
import type { JsonScanner } from './json/json-scanner';
import { orProblem, type Problem, refusal } from './problem';
import { type Content, contentOf, runRequestOf } from './request-parser';
import {
  backfillRequestSchema,
  DEFAULT_CATCH_UP,
  DEFAULT_OVERLAP,
  DEFAULT_TIMEZONE,
  type ScheduleFields,
  scheduleRequestSchema,
} from './schedule.schemas';
import { expectSameName, parseSettings } from './settings-reader';
import { expectNoMask } from './targets';
import { secondsToMs } from './time';
import type { ScheduleRequest } from './trigger-request';
import { expectInOrder, isGiven, validate, validateValue } from './validation';
import { allOf, type Warned, warningsOf } from './warnings';

/** A trigger's fields that a schedule lacks. The nearest known name would be no help with them. */
const OF_TRIGGERS = Object.entries({
  delaySeconds: 'Give the time between runs as everySeconds, and the first as startAt.',
  fireAt: 'Give the time of the first run as startAt.',
  key: 'Its name does the job of a key.',
  precise: 'Whether a slot runs is decided when it comes, so no run can be handed over early.',
  idempotencyKey: 'Putting one is safe to repeat as it is.',
});

const noFieldsSchema = z.strictObject({});

/** For a name in a path, once it has been percent-decoded. */
export function parseScheduleName(name: string): string {
  return validateValue(scheduleNameSchema, name, 'name');
}

/** Throws a `ProblemError` for any request that it does not accept. */
export function parseSchedule(name: string, body: Buffer | undefined): ScheduleRequest {
  return scheduleRequestOf(readBody(body, readScheduleBody), parseScheduleName(name));
}

/** A request or a problem for each item. It throws only if the items cannot be told apart. */
export function parseScheduleBatch(body: Buffer | undefined): (ScheduleRequest | Problem)[] {
  return readBody(body, (scanner) => readBatchBody(scanner, 'schedules')).map((item) =>
    orProblem(() => scheduleRequestOf(readScheduleBody(item))),
  );
}

/**
 * Where the name is known already, the body may repeat it.
 *
 * @param content In place of the body's target and payload.
 */
export function scheduleRequestOf(
  body: TriggerBody,
  knownName?: string,
  content?: Content,
): ScheduleRequest {
  for (const [field, fix] of OF_TRIGGERS) {
    if (isGiven(body.fields[field])) {
      throw refusal('unknown_field', `${field} is not a field of a schedule. ${fix}`, field);
    }
    Reflect.deleteProperty(body.fields, field);
  }
  const fields = validate(scheduleRequestSchema, body.fields);
  const name = knownName ?? fields.name;
  if (!isGiven(name)) {
    throw refusal('missing_field', 'name is required. Name each schedule of a batch.', 'name');
  }
  expectSameName(fields.name, name, 'name');

  const { startAt = null, endAt = null, maxRuns = null, owner = null, regions = null } = fields;
  expectInOrder(['startAt', startAt], ['endAt', endAt]);
  const { recurrence, warnings: ofTimes } = recurrenceOf(fields);
  const template = runRequestOf(fields, content ?? contentOf(fields, body.payload));
  expectNoMask(template.delivery.target);
  const warnings = allOf(ofTimes, content ? undefined : warningsOf(fields, template.delivery));
  const overlap = fields.overlap ?? DEFAULT_OVERLAP;
  const catchUp = fields.catchUp ?? DEFAULT_CATCH_UP;
  return {
    name,
    recurrence,
    startAt,
    endAt,
    maxRuns,
    overlap,
    catchUp,
    owner,
    regions,
    template,
    warnings,
  };
}

export function parseBackfill(body: Buffer | undefined, now: number): SlotRange {
  const { from, to } = parseSettings(backfillRequestSchema, body);
  expectInOrder(['from', from], ['to', to]);
  if (from <= now) return { from, to };
  const detail =
    'from lies ahead, and a backfill runs only the slots that have come. Give a past time.';
  throw refusal('invalid_field', detail, 'from');
}

/** For a call that takes no body. Many clients cannot help sending `{}` or `null`. */
export function expectNoFields(body: Buffer | undefined): void {
  if (body === undefined || ['', 'null'].includes(body.toString().trim())) return;
  parseSettings(noFieldsSchema, body);
}

export function readScheduleBody(scanner: JsonScanner): TriggerBody {
  return readTriggerBody(
    scanner,
    'A schedule must be a JSON object, with a target and either cron or everySeconds.',
  );
}

function recurrenceOf({
  cron,
  dialect,
  timezone,
  everySeconds,
}: ScheduleFields): Warned & { recurrence: Recurrence } {
  if (!isGiven(everySeconds)) {
    if (isGiven(cron)) return recurrenceOfCron({ cron, dialect, timezone });
    const detail = 'The schedule has no times. Give either cron or everySeconds.';
    throw refusal('missing_field', detail, 'cron');
  }
  if (isGiven(cron)) {
    const detail = 'cron and everySeconds are both given. Give only one of them.';
    throw refusal('conflicting_fields', detail, 'everySeconds');
  }
  if (isGiven(dialect)) {
    throw refusal(
      'conflicting_fields',
      'dialect says how to read cron, and cannot go with everySeconds.',
      'dialect',
    );
  }
  // UTC is the default, written out. Whoever names another zone expects its clocks to count.
  if (isGiven(timezone) && timezone.toUpperCase() !== DEFAULT_TIMEZONE) {
    const detail =
      'timezone cannot go with everySeconds, which takes no notice of clocks. Leave it out, or use cron.';
    throw refusal('conflicting_fields', detail, 'timezone');
  }
  return { recurrence: { type: 'Interval', everyMs: secondsToMs(everySeconds) } };
}
