import { z } from 'zod';
import { flagSchema, nameSchema, rateSchema, wholeNumberBetween } from './field.schemas';
import { MAX_CONCURRENCY } from './limits';
import { instantViewSchema } from './response.schemas';

export const queueRequestSchema = z
  .strictObject({
    name: nameSchema.nullish().describe('If given, it must be the name in the path.'),
    ratePerSecond: rateSchema
      .nullish()
      .describe('Attempts started each second. It may be a fraction.'),
    concurrency: wholeNumberBetween(1, MAX_CONCURRENCY)
      .nullish()
      .describe('Attempts under way at once.'),
    paused: flagSchema.nullish().describe('Due triggers wait, and can still be cancelled.'),
  })
  .describe("A queue's limits, which hold across the cluster.");

export const queueViewSchema = z
  .object({
    name: z.string(),
    ratePerSecond: z.number().nullable().describe('Null is no limit.'),
    concurrency: z.int().nullable().describe('Null is no limit.'),
    paused: z.boolean(),
    work: z
      .object({
        pending: z.int().describe('Due or not.'),
        backlog: z.int().describe('Pending triggers that are due.'),
        inFlight: z.int(),
        deadLetters: z.int(),
        oldestDueAt: instantViewSchema.nullable(),
      })
      .optional()
      .describe('In a list with `withWork=true`. It comes from history.'),
  })
  .describe("One of a caller's queues.");

export const queueListSchema = z
  .object({ items: z.array(queueViewSchema) })
  .describe("A caller's configured queues.");

export type QueueView = z.infer<typeof queueViewSchema>;
export type QueueList = z.infer<typeof queueListSchema>;
