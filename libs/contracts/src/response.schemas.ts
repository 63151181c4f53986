import {
  BODY_FORMATS,
  HTTP_METHODS,
  MAX_RESPONSE_BYTES,
  PARTITIONERS,
  WAIT_CAUSES,
} from '@tocsin/domain';
import { z } from 'zod';
import { problemSchema } from './problem';
import { regionShape } from './region.schemas';
import { warningsShape } from './warnings';

export const instantViewSchema = z.string().meta({ format: 'date-time' });
const instant = instantViewSchema;
const triggerId = z.string().describe('`trg_` and 28 letters and digits.');
const fireAt = instant.describe('No attempt starts before this time. It includes any jitter.');
const key = z.string().nullable().describe("The caller's own name for the trigger.");
const maskedHeaders = z.record(z.string(), z.string());
const maskedListedHeader = z.object({
  name: z.string(),
  value: z.string().nullable().optional(),
  valueBase64: z.string().optional(),
});
const undecided = z
  .literal('undecided')
  .describe('The request is in the log, but its result was not known in time.');

export const registeredSchema = z
  .object({ triggerId, fireAt, status: z.literal('pending'), ...regionShape, ...warningsShape })
  .describe('A trigger that is safely in the log.');

export const undecidedRegisterSchema = z
  .object({ outcome: undecided, triggerId, fireAt, ...regionShape, ...warningsShape })
  .describe(
    'Read this id later: it gives the trigger, an earlier one with the key, or a rejection.',
  );

export const batchAcceptedSchema = z
  .object({
    httpStatus: z.literal([200, 201, 202]).describe('What the item would get if sent alone.'),
    triggerId,
    fireAt,
    outcome: undecided.optional(),
    ...warningsShape,
  })
  .describe('An item of a batch that is in the log.');

export const batchFailedSchema = z
  .object({
    httpStatus: z.int().min(400).max(599).describe('What the item would get if sent alone.'),
    error: problemSchema,
  })
  .describe('An item of a batch that failed.');

export const batchResponseSchema = z
  .object({ results: z.array(z.union([batchAcceptedSchema, batchFailedSchema])), ...regionShape })
  .describe('One result for each item, in the same order.');

export const cancelledSchema = z
  .object({ triggerId, status: z.literal('cancelled'), ...regionShape })
  .describe('No attempt starts after this answer.');

export const purgedSchema = z
  .object({
    triggerId,
    status: z.enum(['cancelled', 'delivered', 'rejected']).describe('How it ended.'),
    purged: z.literal(true),
    ...regionShape,
  })
  .describe('A trigger that has been erased. No attempt starts after this answer.');

export const updatedSchema = z
  .object({
    triggerId,
    fireAt,
    status: z.enum(['pending', 'failed']),
    ...regionShape,
    ...warningsShape,
  })
  .describe('A trigger that has been changed. A failed one stays failed.');

export const undecidedSchema = z
  .object({ outcome: undecided, ...regionShape, ...warningsShape })
  .describe('A request that takes effect once the cluster gets to it.');

export const tagCancelledSchema = z
  .object({
    cancelled: z.int().describe('Triggers that this call ended. No attempt of theirs starts.'),
    inFlight: z.int().describe('Triggers whose current attempt may still arrive, and is the last.'),
  })
  .describe('What a cancel of many triggers came to.');

export const cancelAcceptedSchema = z
  .object({
    outcome: z
      .enum(['in_flight', 'undecided'])
      .describe(
        '`in_flight`: the current attempt may still arrive, and is the last. `undecided`: the cancel is in the log, but its result was not known in time.',
      ),
    ...regionShape,
  })
  .describe('A cancel that may have come too late.');

export const failureSchema = z
  .object({
    startedAt: instant,
    durationMs: z.number(),
    statusCode: z.int().nullable().describe('Null if no response came.'),
    error: z.string().nullable().describe('Why the attempt failed.'),
    response: z.string().describe(`Up to ${MAX_RESPONSE_BYTES} bytes of the response's body.`),
  })
  .describe('An attempt that failed.');

/** What a trigger shows of itself, and a schedule of its runs. */
export const runViewSchema = z.object({
  callbackUrl: z
    .string()
    .nullable()
    .describe('Null unless it is a webhook, as are the next three.'),
  method: z.enum(HTTP_METHODS).nullable(),
  headers: maskedHeaders.nullable().describe('Each value is masked.'),
  bodyFormat: z.enum(BODY_FORMATS).nullable(),
  kafka: z
    .object({
      topic: z.string(),
      key: z.string().nullable().describe('Null if there is none, or it was given as bytes.'),
      keyBase64: z.string().optional().describe('The key, if it was given as bytes.'),
      partition: z.int().optional().describe('Left out unless one was chosen.'),
      partitioner: z.enum(PARTITIONERS).optional().describe('Left out if it is the default.'),
      headers: maskedHeaders.describe('Each name once, in whichever form they were given.'),
      headerList: z
        .array(maskedListedHeader)
        .optional()
        .describe('The headers in order, if they were given as a list.'),
    })
    .nullable()
    .describe('Null for any other target. Each header value is masked.'),
  sqs: z
    .object({ queueUrl: z.string(), groupId: z.string().nullable(), attributes: maskedHeaders })
    .optional()
    .describe('Left out for any other target. Each attribute value is masked.'),
  pull: z.literal(true).optional().describe('Left out for any other target.'),
  credential: z.string().optional().describe('Left out unless the webhook names one.'),
  timeoutSeconds: z.number(),
  expiresAfterSeconds: z.number().nullable(),
  queue: z.string(),
  priority: z.int(),
  retry: z.object({
    maxAttempts: z.int(),
    backoffSeconds: z.array(z.number()),
    jitter: z.number(),
  }),
  tags: z.array(z.string()),
  payload: z.unknown().optional().describe('The registered bytes. Left out if there were none.'),
  payloadText: z.string().optional().describe('In place of `payload`, if it was given so.'),
  payloadBase64: z.string().optional().describe('In place of `payload`, if it was given so.'),
});

export const waitSchema = z
  .object({
    code: z
      .string()
      .describe(
        `One of ${WAIT_CAUSES.map((cause) => `\`${cause}\``).join(', ')}. More may be added.`,
      ),
    detail: z.string().describe('The same in words.'),
  })
  .describe('What keeps a due trigger from firing.');

export const triggerViewSchema = z
  .object({
    triggerId,
    key,
    status: z.enum(['pending', 'in_flight', 'delivered', 'failed', 'cancelled', 'expired']),
    fireAt,
    expiresAt: instant.nullable().describe('No attempt starts after this time. Null is never.'),
    acceptedAt: instant,
    endedAt: instant
      .nullable()
      .describe('When it was delivered, failed, expired or was cancelled.'),
    attempts: z.int().describe('How many attempts have finished.'),
    nextAttemptAt: instant.nullable().describe('Null unless the trigger is pending.'),
    leaseUntil: instant.optional().describe('While a worker has it: when its lease runs out.'),
    lastError: z.string().nullable().describe('Why the latest failed attempt failed.'),
    failures: z.array(failureSchema).describe('The latest failed attempts, oldest first.'),
    waitingFor: waitSchema
      .optional()
      .describe('In a read of one trigger that is due and has not fired.'),
    cancelRequested: z.boolean().describe('Whether a cancel came during an attempt.'),
    ...runViewSchema.shape,
    schedule: z.string().nullable().describe('The name of the schedule that it is a run of.'),
    slotAt: instant.nullable().describe("A run's time in its schedule, without jitter or delay."),
    traceparent: z.string().nullable().describe('The W3C trace context that it was registered in.'),
    tracestate: z.string().optional().describe("The vendors' part of that context, if it had one."),
    idempotencyKey: z.string().nullable(),
    precise: z.boolean(),
    ...regionShape,
  })
  .describe('A trigger and how far it has come.');

export const rejectedViewSchema = z
  .object({
    triggerId,
    key,
    status: z.literal('rejected'),
    fireAt,
    endedAt: instant,
    attempts: z.literal(0),
    nextAttemptAt: z.null(),
    lastError: z.string(),
    problem: problemSchema,
    ...regionShape,
  })
  .describe('A register that was answered 202 and then refused.');

export type Registered = z.infer<typeof registeredSchema>;
export type UndecidedRegister = z.infer<typeof undecidedRegisterSchema>;
export type RegisterAccepted = z.infer<typeof batchAcceptedSchema>;
export type RegisterResult = RegisterAccepted | z.infer<typeof batchFailedSchema>;
export type Cancelled = z.infer<typeof cancelledSchema>;
export type Purged = z.infer<typeof purgedSchema>;
export type Updated = z.infer<typeof updatedSchema>;
export type Undecided = z.infer<typeof undecidedSchema>;
export type TagCancelled = z.infer<typeof tagCancelledSchema>;
export type CancelAccepted = z.infer<typeof cancelAcceptedSchema>;
export type MaskedHeader = z.infer<typeof maskedListedHeader>;
export type RunView = z.infer<typeof runViewSchema>;
export type TriggerView = z.infer<typeof triggerViewSchema>;
export type AttemptView = z.infer<typeof failureSchema>;
export type RegistrationView = Omit<
  TriggerView,
  | 'triggerId'
  | 'status'
  | 'endedAt'
  | 'attempts'
  | 'nextAttemptAt'
  | 'lastError'
  | 'failures'
  | 'cancelRequested'
>;
export type RejectedView = z.infer<typeof rejectedViewSchema>;
