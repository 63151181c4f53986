import { CATCH_UP_POLICIES, CRON_DIALECTS, OVERLAP_POLICIES } from '@tocsin/domain';
import { z } from 'zod';
import { nameSchema, numberBetween, scheduleNameSchema, wholeNumberBetween } from './field.schemas';
import * as limits from './limits';
import { inheritedSchema, instantSchema, patchRequestSchema } from './request.schemas';
import { parseInstant, parseInstantRoundingDown } from './time';

/* Every message here is worded to follow the name of its field. */

export const DEFAULT_TIMEZONE = 'UTC';
export const DEFAULT_OVERLAP = 'allow';
export const DEFAULT_CATCH_UP = 'latest';

/** "Never", written with an offset, can lie past what RFC 3339 can say in UTC. */
export const LAST_INSTANT = Date.parse('9999-12-31T23:59:59.999Z');

function boundSchema(parse: typeof parseInstant): z.ZodType<number, string> {
  return instantSchema(parse)
    .refine((at) => at >= 0, 'is before 1970. Give a later time.')
    .transform((at) => Math.min(at, LAST_INSTANT));
}

const notBefore = boundSchema(parseInstant);
const upTo = boundSchema(parseInstantRoundingDown);

const cron = z
  .string('must be a string with a cron expression, such as "0 7 * * MON-FRI".')
  .describe(
    "Debian's five fields, or six with the second first, or `@daily` and its kin. With `dialect`, a line of that system.",
  );

const dialect = z
  .enum(CRON_DIALECTS, `must be one of ${CRON_DIALECTS.join(', ')}.`)
  .nullish()
  .describe('The system whose rules `cron` is read by. Without it they are those of `debian`.');

const timezone = z
  .string('must be a string with an IANA zone, such as "Europe/Paris".')
  .nullish()
  .meta({ description: 'The IANA zone whose clocks `cron` follows.', default: DEFAULT_TIMEZONE });

const regionsError = 'must be an array of 1 to 8 different regions, such as ["eu", "us"].';

export const regionsSchema = z
  .array(nameSchema, regionsError)
  .min(1, regionsError)
  .max(8, regionsError)
  .refine((names) => new Set(names).size === names.length, regionsError);

const inherited = inheritedSchema.shape;
const ONE_OF_EACH =
  'Give one of `cron` and `everySeconds`, and one of `callbackUrl`, `kafka`, `sqs` and `pull`.';

export const scheduleRequestSchema = z
  .strictObject({
    name: scheduleNameSchema.nullish().describe("It may repeat the path's."),
    cron: cron.nullish(),
    dialect,
    timezone,
    everySeconds: numberBetween(
      limits.MIN_EVERY_SECONDS,
      limits.MAX_DELAY_SECONDS,
      'a number of seconds',
    )
      .nullish()
      .describe('A fixed time between slots, whatever the clocks do.'),
    startAt: notBefore
      .nullish()
      .describe(`No slot lies before this time, at most ${limits.MAX_YEARS_AHEAD} years ahead.`),
    endAt: upTo.nullish().describe('No slot lies after this time.'),
    maxRuns: wholeNumberBetween(1, limits.MAX_RUNS)
      .nullish()
      .describe('The schedule ends after this many runs.'),
    overlap: z
      .enum(OVERLAP_POLICIES, `must be one of ${OVERLAP_POLICIES.join(', ')}.`)
      .nullish()
      .meta({
        description: 'What a slot does while an earlier run has not ended.',
        default: DEFAULT_OVERLAP,
      }),
    catchUp: z
      .enum(CATCH_UP_POLICIES, `must be one of ${CATCH_UP_POLICIES.join(', ')}.`)
      .nullish()
      .meta({
        description: 'Which of the slots that were missed in an outage still run.',
        default: DEFAULT_CATCH_UP,
      }),
    owner: nameSchema.nullish().describe('The label of the file for `apply` that it belongs to.'),
    regions: regionsSchema
      .nullish()
      .describe('Makes it global. The first of these regions that is up runs it.'),
    ...inherited,
    jitterSeconds: inherited.jitterSeconds.describe(
      "Puts each run off by a random wait of up to this. It replaces the caller's setting.",
    ),
  })
  .describe(`When to run, and what each run is. ${ONE_OF_EACH}`);

export const scheduleChangeSchema = scheduleRequestSchema
  .extend(
    patchRequestSchema.pick({ method: true, headers: true, bodyFormat: true, credential: true })
      .shape,
  )
  .describe(
    "What to change. What is left out stays as it is, and null returns a field to its default. The target and the payload change as a trigger's do.",
  );

export const scheduleItemSchema = scheduleRequestSchema
  .extend({
    name: scheduleNameSchema.describe(`Any text of up to ${limits.MAX_KEY_LENGTH} characters.`),
  })
  .describe(`A schedule in a batch. ${ONE_OF_EACH}`);

export const scheduleBatchSchema = z
  .strictObject({ schedules: z.array(scheduleItemSchema).max(limits.MAX_BATCH_TRIGGERS) })
  .describe('Schedules that are accepted or refused one by one.');

export const backfillRequestSchema = z
  .strictObject({
    from: notBefore.describe('The first slot is at or after this time.'),
    to: upTo.describe('The last slot is at or before this time.'),
  })
  .describe('A stretch of the past whose slots are to run.');

export const cronPreviewRequestSchema = z
  .strictObject({
    cron,
    dialect,
    timezone,
    after: upTo.nullish().describe('The runs are strictly after this time. By default, now.'),
    count: wholeNumberBetween(1, limits.MAX_PREVIEW_RUNS)
      .nullish()
      .meta({ description: 'How many runs to give.', default: limits.DEFAULT_PREVIEW_RUNS }),
  })
  .describe('A cron expression to try.');

export type ScheduleFields = z.output<typeof scheduleRequestSchema>;
