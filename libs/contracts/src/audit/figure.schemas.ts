import { z } from 'zod';
import { instantViewSchema as instant } from '../response.schemas';
import { destinationNameSchema, lagSchema } from './audit-response.schemas';

const count = z.int();

export const latenessSchema = z
  .object({ p50Ms: z.number(), p90Ms: z.number(), p99Ms: z.number(), maxMs: z.number() })
  .describe('From when attempts were due to when they started. Each is up to 10% high.');

export const activitySchema = z
  .object({
    registered: count,
    attempts: count,
    delivered: count,
    retried: count,
    failed: count.describe('Dead-lettered.'),
    cancelled: count,
    expired: count,
    lateness: latenessSchema.nullable().describe('Null if there was no attempt.'),
  })
  .describe('What happened in a span of time.');

export const stepSchema = activitySchema
  .extend({ at: instant.describe('Its start.') })
  .describe('What happened in one step of a window.');

const dueCounts = z.array(z.object({ at: instant, count }));

export const statsSchema = z
  .object({
    counts: z
      .object({
        pending: count,
        in_flight: count,
        delivered: count,
        failed: count,
        cancelled: count,
        expired: count,
        rejected: count,
      })
      .describe('Every trigger in history by its status, whatever the window.'),
    from: instant.describe('The start of the window, which is widened to whole steps.'),
    to: instant,
    stepSeconds: z.int().describe('A minute up to 3 hours, an hour up to 7 days, then a day.'),
    totals: activitySchema,
    rates: z
      .object({
        registeredPerSecond: z.number(),
        attemptsPerSecond: z.number(),
        deliveredPerSecond: z.number(),
        failedPerSecond: z.number(),
      })
      .describe('Averages over the part of the window that has passed.'),
    series: z.array(stepSchema).describe('Every step of the window, idle ones too.'),
    upcoming: z
      .object({
        nextAt: instant
          .nullable()
          .describe('The second in which the first is due, which may be past.'),
        overdue: count.describe('Those that were due before this minute.'),
        minutes: dueCounts.describe('60 minutes, starting with this one.'),
        hours: dueCounts.describe('24 hours, starting with this one.'),
      })
      .describe('When pending triggers fall due.'),
    lagMs: lagSchema,
  })
  .describe("A caller's statistics.");

export const destinationViewSchema = z
  .object({
    destination: destinationNameSchema,
    breaker: z
      .enum(['closed', 'open', 'unknown'])
      .describe('Each processor has its own. `open`: any is. `unknown`: an owner did not answer.'),
    openSince: instant.nullable().describe('When the first of the open breakers opened.'),
    nextProbeAt: instant.nullable().describe('Null unless it is open, and no probe is out.'),
    pending: count.describe('Due or not.'),
    backlog: count.describe('Pending triggers that are due.'),
    inFlight: count,
    deadLetters: count,
    oldestDueAt: instant.nullable().describe('The second in which the first of those fell due.'),
    isPulled: z
      .boolean()
      .nullable()
      .optional()
      .describe(
        'For a `pull:` destination: whether a worker has pulled in the last 10 s. Null if an owner did not answer.',
      ),
  })
  .describe('A place that triggers go to, and what waits for it.');

export const destinationListSchema = z
  .object({ items: z.array(destinationViewSchema), lagMs: lagSchema })
  .describe('Destinations with unfinished triggers, dead letters or an open breaker.');

export type StepView = z.infer<typeof stepSchema>;
export type Stats = z.infer<typeof statsSchema>;
export type DestinationView = z.infer<typeof destinationViewSchema>;
export type DestinationList = z.infer<typeof destinationListSchema>;
