import { TIMELINE_ENTRY_TYPES } from '@tocsin/domain';
import { z } from 'zod';
import { problemSchema } from '../problem';
import {
  failureSchema,
  instantViewSchema as instant,
  rejectedViewSchema,
  triggerViewSchema,
  undecidedSchema,
  waitSchema,
} from '../response.schemas';

export const lagSchema = z
  .number()
  .describe('The answer reflects everything that happened more than this long ago.');

const nextCursor = z
  .string()
  .nullable()
  .describe('Null after the last page, and only then: a page may be short, or even empty.');

export const destinationNameSchema = z
  .string()
  .describe(
    "A callback URL's scheme, host and port, with `#` and its credential if it has one; or `kafka:` and a topic, `pull:` and a queue, or `sqs:` and a queue's URL.",
  );

export const triggerListSchema = z
  .object({
    items: z.array(z.union([triggerViewSchema, rejectedViewSchema])),
    nextCursor,
    lagMs: lagSchema,
  })
  .describe('A page of triggers, by `fireAt`.');

const attemptSchema = failureSchema
  .extend({
    latenessMs: z.number().nullable().describe('From when it was due to when it started.'),
  })
  .describe('What came of an attempt.');

export const triggerEventSchema = z
  .object({
    type: z.enum(TIMELINE_ENTRY_TYPES),
    at: instant,
    fireAt: instant.optional().describe('As it was registered or updated.'),
    isReplacement: z.boolean().optional().describe('The update was a PUT by key or an upsert.'),
    dueAt: instant.optional().describe('When the attempt was due.'),
    nextAttemptAt: instant.optional(),
    reason: z.string().optional().describe('Why an attempt was not made.'),
    waitedFor: waitSchema
      .optional()
      .describe('What last held the attempt up, if it waited for over a second.'),
    change: z.string().optional().describe('What an update changed besides the time, in words.'),
    problem: problemSchema.optional().describe('Why the trigger was rejected.'),
    attempt: z.int().optional().describe('Counts from 1, and from 1 again after a replay.'),
    ...attemptSchema.partial().shape,
  })
  .describe(
    "A step in a trigger's life. One that ends an attempt has the fields from `attempt` on.",
  );

export const triggerEventsSchema = z
  .object({
    triggerId: z.string(),
    items: z.array(triggerEventSchema),
    omitted: z.int().describe('Events left out of the middle of a very long history.'),
    lagMs: lagSchema,
  })
  .describe("A trigger's history, oldest first.");

export const deadLetterListSchema = z
  .object({ items: z.array(triggerViewSchema), nextCursor, lagMs: lagSchema })
  .describe('A page of dead letters, by `endedAt`, which is when they failed.');

export const allDeadLettersSchema = deadLetterListSchema
  .extend({ items: z.array(triggerViewSchema.extend({ caller: z.string() })) })
  .describe("A page of all callers' dead letters.");

export const deadLetterGroupSchema = z
  .object({
    destination: destinationNameSchema,
    error: z.string().describe('Of their last attempt. The filter `error` takes it as it is.'),
    count: z.int(),
    firstFailedAt: instant,
    lastFailedAt: instant,
  })
  .describe('Dead letters that failed in the same way at the same place.');

export const deadLetterGroupsSchema = z
  .object({
    items: z.array(deadLetterGroupSchema),
    total: z.int().describe('All dead letters, with those of any groups that were left out.'),
    lagMs: lagSchema,
  })
  .describe('Dead letters by destination and error, the largest group first.');

export const replayedSchema = z
  .object({ triggerId: z.string(), status: z.literal('pending'), nextAttemptAt: instant })
  .describe('A dead letter that has a fresh set of attempts.');

export const bulkReplayedSchema = z
  .object({
    replayed: z.int(),
    skipped: z.int(),
    skippedFor: z
      .object({
        keyInUse: z.int().describe('An unfinished trigger has their key.'),
        targetNotAllowed: z.int().describe('The caller may no longer use their URL or topic.'),
        noLongerFailed: z.int().describe('They had just been replayed, cancelled or purged.'),
      })
      .describe('The reasons, which add up to `skipped`.'),
    dryRun: z.boolean(),
    lastDueAt: instant.nullable().describe('When the last one that was replayed is due.'),
    nextCursor: z
      .string()
      .nullable()
      .describe('If not null, there may be more. Send the same request with this as `cursor`.'),
    lagMs: lagSchema,
  })
  .describe('What a replay by filter came to, or would come to.');

export const bulkReplayUndecidedSchema = bulkReplayedSchema
  .extend({
    ...undecidedSchema.shape,
    undecided: z.int().describe('Replays that are in the log, and in neither of the other counts.'),
  })
  .describe('A replay by filter, part of which takes effect once the cluster gets to it.');

export const identitySchema = z
  .object({
    role: z.enum(['admin', 'caller']),
    caller: z.string().nullable().describe('Null for the admin.'),
  })
  .describe('Whose a key or token is.');

export type TriggerList = z.infer<typeof triggerListSchema>;
export type TriggerEventView = z.infer<typeof triggerEventSchema>;
export type TriggerEvents = z.infer<typeof triggerEventsSchema>;
export type DeadLetterList = z.infer<typeof deadLetterListSchema>;
export type DeadLetterGroupView = z.infer<typeof deadLetterGroupSchema>;
export type DeadLetterGroupList = z.infer<typeof deadLetterGroupsSchema>;
export type Replayed = z.infer<typeof replayedSchema>;
export type BulkReplayed = z.infer<typeof bulkReplayedSchema>;
export type BulkReplayUndecided = z.infer<typeof bulkReplayUndecidedSchema>;
export type Identity = z.infer<typeof identitySchema>;
