import {
  CATCH_UP_POLICIES,
  CRON_DIALECTS,
  OVERLAP_POLICIES,
  SCHEDULE_STATUSES,
} from '@tocsin/domain';
import { z } from 'zod';
import { NEXT_RUNS_SHOWN } from './limits';
import {
  batchFailedSchema,
  instantViewSchema as instant,
  runViewSchema,
  tagCancelledSchema,
  undecidedSchema,
} from './response.schemas';
import { warningsShape } from './warnings';

const name = z.string();

export const scheduleStateSchema = z
  .object({
    name,
    status: z.enum(SCHEDULE_STATUSES).describe('`finished`: it has no slots or runs left.'),
    nextRunAt: instant
      .nullable()
      .describe('When the upcoming run is due, with its jitter. Null while there is none.'),
    nextTriggerId: z.string().nullable().describe('The upcoming run, an ordinary trigger.'),
  })
  .describe('Where a schedule stands.');

export const scheduleViewSchema = scheduleStateSchema
  .extend({
    nextRuns: z.array(instant).describe(`Its next ${NEXT_RUNS_SHOWN} slots, without jitter.`),
    runs: z.int().describe('How many slots have run. `maxRuns` bounds this.'),
    lastTriggerId: z.string().nullable().describe('The run of the latest slot that fired.'),
    createdAt: instant,
    updatedAt: instant.describe('When it was last changed.'),
    cron: z.string().nullable().describe('With single spaces, and in one letter case.'),
    dialect: z.enum(CRON_DIALECTS).optional().describe('Left out if none was given or needed.'),
    timezone: z.string().nullable(),
    everySeconds: z.number().nullable(),
    startAt: instant.nullable(),
    endAt: instant.nullable(),
    maxRuns: z.int().nullable(),
    overlap: z.enum(OVERLAP_POLICIES),
    catchUp: z.enum(CATCH_UP_POLICIES),
    regions: z.array(z.string()).optional().describe('Left out unless it is global.'),
    jitterSeconds: z.number(),
    owner: z.string().optional().describe('The label of the file for `apply` that it belongs to.'),
    lastResult: z
      .object({
        triggerId: z.string(),
        status: z.enum(['delivered', 'failed', 'expired']),
        at: instant,
        error: z.string().nullable(),
      })
      .nullable()
      .optional()
      .describe(
        'Of the run that ended last, or null if none has. Only reads have it, and only if history answers.',
      ),
    failuresInARow: z
      .int()
      .optional()
      .describe('Runs that have failed or expired since one was delivered.'),
    ...runViewSchema.shape,
    warnings: warningsShape.warnings.describe(
      'Only in the answer to a PUT, and only if there are any.',
    ),
  })
  .describe('A schedule, how far it has come, and what its runs inherit.');

export const scheduleListSchema = z
  .object({
    items: z.array(scheduleViewSchema),
    nextCursor: z.string().nullable().describe('Null after the last page.'),
  })
  .describe('A page of schedules, in the order of their names.');

export const scheduleDeletedSchema = tagCancelledSchema
  .extend({ name, status: z.literal('deleted') })
  .describe('A schedule that is gone, and what became of its unfinished runs.');

export const scheduleAcceptedSchema = scheduleStateSchema
  .extend({
    httpStatus: z.literal([200, 201]).describe('What the item would get if sent alone.'),
    ...warningsShape,
  })
  .describe('An item of a batch that is in force.');

export const scheduleUndecidedSchema = undecidedSchema
  .extend({ httpStatus: z.literal(202), name })
  .describe('An item of a batch that takes effect once the cluster gets to it.');

const scheduleResultSchema = z.union([
  scheduleAcceptedSchema,
  scheduleUndecidedSchema,
  batchFailedSchema,
]);

export const scheduleBatchResponseSchema = z
  .object({ results: z.array(scheduleResultSchema) })
  .describe('One result for each item, in the same order.');

export const backfilledSchema = z
  .object({
    runs: z.int().describe('How many runs were registered: one for each slot.'),
    ...warningsShape,
  })
  .describe('What a backfill came to.');

export const cronPreviewSchema = z
  .object({ runs: z.array(instant), ...warningsShape })
  .describe('When a cron expression would run, earliest first.');

export type ScheduleState = z.infer<typeof scheduleStateSchema>;
export type ScheduleView = z.infer<typeof scheduleViewSchema>;
export type ScheduleDeleted = z.infer<typeof scheduleDeletedSchema>;
export type ScheduleResult = z.infer<typeof scheduleResultSchema>;
export type Backfilled = z.infer<typeof backfilledSchema>;
export type CronPreview = z.infer<typeof cronPreviewSchema>;
export type ScheduleList = z.infer<typeof scheduleListSchema>;
