import { z } from 'zod';
import { destinationSchema, triggerFilterShape, urlPrefixSchema } from '../audit/filter.schemas';
import { flagSchema } from '../field.schemas';
import { tagCancelledSchema, undecidedSchema } from '../response.schemas';

/* Every message here is worded to follow the name of its field. */

const CANCELLABLE = ['pending', 'in_flight', 'failed', 'expired'] as const;

const manner = {
  dryRun: flagSchema.nullish().describe('Counts them, and changes none.'),
  wait: flagSchema.nullish().meta({
    description:
      'With false, the answer is a 202 with a `jobId` as soon as the log has the request.',
    default: true,
  }),
};

export const cancelRequestSchema = z
  .strictObject({
    ...triggerFilterShape,
    status: z
      .enum(CANCELLABLE, `must be one of ${CANCELLABLE.join(', ')}.`)
      .nullish()
      .describe('By default, all of these. `pending` also stops the retries of those in flight.'),
    ...manner,
  })
  .describe('Which triggers to cancel. Give at least one filter.');

export const retargetRequestSchema = z
  .strictObject({
    from: urlPrefixSchema.describe('The start of the URLs to change, by whole path segments.'),
    to: urlPrefixSchema
      .refine((url) => !url.includes('*'), 'must name one host, with no *.')
      .describe("What takes its place. It must be within the caller's `allowedUrls`."),
    ...manner,
  })
  .describe('A URL prefix to replace.');

export const retargetedSchema = z
  .object({
    triggers: z
      .int()
      .describe("Those that may yet be sent, with dead letters and schedules' upcoming runs."),
    schedules: z.int(),
  })
  .describe('What a retarget came to.');

export const bulkUndecidedSchema = undecidedSchema
  .extend({
    jobId: z
      .string()
      .optional()
      .describe('Read its progress at `/v1/jobs/{jobId}`. A cancel by tag alone has none.'),
  })
  .describe('A bulk change that is in the log, and is not known to have ended.');

export const bulkJobSchema = z
  .object({
    jobId: z.string(),
    type: z.enum(['cancel', 'retarget']),
    status: z
      .enum(['running', 'done', 'incomplete'])
      .describe('`incomplete`: some partition did not take it. Repeat the request.'),
    dryRun: z.boolean(),
    partitions: z.int(),
    partitionsDone: z.int(),
    examined: z.int().describe('The rows that it has looked at.'),
    ...tagCancelledSchema.partial().shape,
    ...retargetedSchema.partial().shape,
  })
  .describe('How far a bulk change has come, with the counts of its type.');

export const breakerResetRequestSchema = z
  .strictObject({ destination: destinationSchema.describe('As the list of destinations has it.') })
  .describe('Whose breaker to close.');

export const breakerResetSchema = z
  .object({ destination: z.string(), wasOpen: z.boolean() })
  .describe('A breaker that is closed in every processor.');

export type BulkJob = z.infer<typeof bulkJobSchema>;
export type BulkUndecided = z.infer<typeof bulkUndecidedSchema>;
export type Retargeted = z.infer<typeof retargetedSchema>;
export type BreakerWasReset = z.infer<typeof breakerResetSchema>;
