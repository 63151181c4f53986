import { MAX_ERROR_LENGTH } from '@tocsin/domain';
import { z } from 'zod';
import { flagSchema, numberBetween, wholeNumberBetween } from '../field.schemas';
import * as limits from '../limits';
import { batchFailedSchema, instantViewSchema, triggerViewSchema } from '../response.schemas';

/* Every message here is worded to follow the name of its field. */

const seconds = (min: number, max: number) => numberBetween(min, max, 'a number of seconds');
const leaseSeconds = seconds(limits.MIN_LEASE_SECONDS, limits.MAX_LEASE_SECONDS);
const delaySeconds = seconds(0, limits.MAX_BACKOFF_SECONDS).nullish();

export const pullRequestSchema = z
  .strictObject({
    max: wholeNumberBetween(1, limits.MAX_PULLED_TRIGGERS)
      .nullish()
      .meta({ description: 'The most triggers to take.', default: 1 }),
    waitSeconds: seconds(0, limits.MAX_WAIT_SECONDS)
      .nullish()
      .meta({ description: 'How long to wait if none is due.', default: 0 }),
    leaseSeconds: leaseSeconds.nullish().meta({
      description: 'How long the worker has them, unless it extends that.',
      default: limits.DEFAULT_LEASE_SECONDS,
    }),
    jsonAsText: flagSchema.nullish().meta({
      description: 'Gives a JSON payload as `payloadText`, so that no parser changes its bytes.',
      default: false,
    }),
  })
  .describe('What a worker asks for. The body may be left out.');

const receiptsError = `must be an array of up to ${limits.MAX_PULLED_TRIGGERS} receipts, as a pull gave them.`;
const receipts = z
  .array(z.string('must be a receipt, as a pull gave it.'), receiptsError)
  .max(limits.MAX_PULLED_TRIGGERS, receiptsError);

export const ackRequestSchema = z.strictObject({ receipts }).describe('Jobs that are done.');

export const nackRequestSchema = z
  .strictObject({
    receipts,
    error: z
      .string('must be a string.')
      .nullish()
      .describe(`Why they failed. The first ${MAX_ERROR_LENGTH} characters are kept.`),
    delaySeconds: delaySeconds.describe('In place of the wait that the retry policy gives.'),
    final: flagSchema
      .nullish()
      .meta({ description: 'Dead-letters them, whatever attempts are left.', default: false }),
  })
  .describe('Jobs that failed. Each spends an attempt.');

export const releaseRequestSchema = z
  .strictObject({
    receipts,
    delaySeconds: delaySeconds.meta({ description: 'Before they are due again.', default: 0 }),
  })
  .describe('Jobs to give back, with no attempt spent.');

export const extendRequestSchema = z
  .strictObject({
    receipts,
    leaseSeconds: leaseSeconds.describe('From now. A lease is never shortened.'),
  })
  .describe('Jobs that are still being worked on.');

const trigger = triggerViewSchema.shape;

export const pulledTriggerSchema = z
  .object({
    triggerId: trigger.triggerId,
    receipt: z.string().describe('Names this lease in an ack, a nack, a release or an extend.'),
    attempt: z.int().describe('Counts from 1.'),
    fireAt: trigger.fireAt,
    key: trigger.key,
    leaseUntil: instantViewSchema,
    schedule: trigger.schedule,
    slotAt: trigger.slotAt,
    traceparent: trigger.traceparent,
    tracestate: trigger.tracestate,
    payload: trigger.payload,
    payloadText: trigger.payloadText,
    payloadBase64: trigger.payloadBase64,
  })
  .describe('A trigger that a worker has under a lease.');

export const pulledSchema = z
  .object({ items: z.array(pulledTriggerSchema) })
  .describe('What was due. It is empty if nothing came in time.');

export const receiptAcceptedSchema = z
  .object({
    httpStatus: z.literal([200, 202]),
    triggerId: trigger.triggerId,
    status: trigger.status.optional().describe("With 200: the trigger's status now."),
    leaseUntil: instantViewSchema.optional().describe('After an extend.'),
    cancelRequested: z
      .boolean()
      .optional()
      .describe('After an extend: whether the worker should stop, and then nack or release.'),
    outcome: z
      .literal('undecided')
      .optional()
      .describe('With 202: it is in the log, and counts if the lease was still open.'),
  })
  .describe('A receipt that was taken.');

export const receiptResultsSchema = z
  .object({ results: z.array(z.union([receiptAcceptedSchema, batchFailedSchema])) })
  .describe('One result for each receipt, in the same order.');

export type PulledTrigger = z.infer<typeof pulledTriggerSchema>;
export type ReceiptResults = z.infer<typeof receiptResultsSchema>;
export type ReceiptResult = ReceiptResults['results'][number];
