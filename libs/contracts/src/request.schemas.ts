import {
  DEFAULT_BODY_FORMAT,
  DEFAULT_CALLER_SETTINGS,
  DEFAULT_METHOD,
  DEFAULT_PRIORITY,
  DEFAULT_QUEUE,
  DEFAULT_RETRY,
  DEFAULT_TIMEOUT_MS,
  MAX_PRIORITY,
} from '@tocsin/domain';
import { z } from 'zod';
import { base64Schema, textSchema } from './bytes.schemas';
import {
  flagSchema,
  idempotencyKeySchema,
  keySchema,
  nameSchema,
  numberBetween,
  tagSchema,
  wholeNumberBetween,
} from './field.schemas';
import * as limits from './limits';
import { regionSchema } from './region.schemas';
import { sqsTargetSchema } from './targets/sqs/fields';
import { kafkaTargetSchema } from './targets/topic/fields';
import {
  bodyFormatSchema,
  callbackUrlSchema,
  methodSchema,
  webhookHeadersSchema,
} from './targets/webhook/fields';
import { EXAMPLE_INSTANT, type InstantFault, parseInstant } from './time';

/* Every message here is worded to follow the name of its field. */

const INSTANT_FAULTS: Record<InstantFault, string> = {
  not_a_time: `must be a string with an RFC 3339 date, time and offset, such as "${EXAMPLE_INSTANT}".`,
  no_offset: 'has no offset, so it could mean several instants. Add Z for UTC, or one like +05:30.',
  impossible: 'is not a date and time that exists. Check the month, day, time and offset.',
};

export function instantSchema(parse: typeof parseInstant): z.ZodType<number, string> {
  const written = z.string(INSTANT_FAULTS.not_a_time).meta({ 'x-instant': true });
  return written.transform((text, { issues }) => {
    const parsed = parse(text);
    if (typeof parsed === 'number') return parsed;
    issues.push({ code: 'custom', message: INSTANT_FAULTS[parsed], input: text });
    return z.NEVER;
  });
}

const backoffError = `must be an array of 1 to ${limits.MAX_BACKOFF_STEPS} waits, such as [10, 60].`;

export const retrySchema = z
  .strictObject(
    {
      maxAttempts: wholeNumberBetween(1, limits.MAX_ATTEMPTS)
        .nullish()
        .meta({ description: 'The first attempt counts.', default: DEFAULT_RETRY.maxAttempts }),
      backoffSeconds: z
        .array(numberBetween(0, limits.MAX_BACKOFF_SECONDS, 'a number of seconds'), backoffError)
        .min(1, backoffError)
        .max(limits.MAX_BACKOFF_STEPS, backoffError)
        .nullish()
        .meta({
          description: 'The wait after each failure in turn. The last one repeats.',
          default: DEFAULT_RETRY.backoffMs.map((waitMs) => waitMs / 1000),
        }),
      jitter: numberBetween(0, 1, 'a fraction').nullish().meta({
        description: 'Each wait varies by up to this fraction, either way.',
        default: DEFAULT_RETRY.jitter,
      }),
    },
    'must be an object, such as {"maxAttempts": 3}.',
  )
  .describe('When to try again after a failed attempt.');

const priority = wholeNumberBetween(0, MAX_PRIORITY);
const tagsError = `must be an array of up to ${limits.MAX_TAGS} strings, such as ["order-7"].`;

const ONE_OF_EACH =
  'Give one of `callbackUrl`, `kafka`, `sqs` and `pull`, and one of `delaySeconds` and `fireAt`. `method`, `headers`, `bodyFormat` and `credential` are for webhooks only.';

export const triggerRequestSchema = z
  .strictObject({
    callbackUrl: callbackUrlSchema
      .nullish()
      .describe('The http or https URL to call, without credentials.'),
    kafka: kafkaTargetSchema.nullish(),
    sqs: sqsTargetSchema.nullish(),
    pull: flagSchema.nullish().describe('It waits in its `queue` until a worker pulls it.'),
    delaySeconds: numberBetween(0, limits.MAX_DELAY_SECONDS, 'a number of seconds')
      .nullish()
      .describe('How long after acceptance to fire. A fraction rounds up to the millisecond.'),
    fireAt: instantSchema(parseInstant)
      .nullish()
      .describe(
        `When to fire: RFC 3339 with an offset, at most ${limits.MAX_YEARS_AHEAD} years ahead. A time that has passed fires at once.`,
      ),
    payload: z
      .unknown()
      .optional()
      .describe(
        `Any JSON value within the caller's limit (${DEFAULT_CALLER_SETTINGS.maxPayloadBytes} bytes by default), delivered unchanged.`,
      ),
    payloadText: textSchema
      .nullish()
      .describe(
        'In place of `payload`: text that is sent as exactly its UTF-8 bytes, with no envelope. `Content-Type` defaults to `text/plain; charset=utf-8`.',
      ),
    payloadBase64: base64Schema
      .nullish()
      .describe(
        'In place of `payload`: any bytes, sent exactly and with no envelope. The limit counts them decoded. `Content-Type` defaults to `application/octet-stream`.',
      ),
    method: methodSchema
      .nullish()
      .meta({ description: 'GET sends no body, so it takes no payload.', default: DEFAULT_METHOD }),
    headers: webhookHeadersSchema
      .nullish()
      .describe(
        `Sent with each attempt: up to ${limits.MAX_HEADERS}, of ${limits.MAX_HEADERS_BYTES} bytes in all. Reads mask the values.`,
      ),
    bodyFormat: bodyFormatSchema.nullish().meta({
      description:
        '`envelope` wraps the payload with the trigger id. `raw` sends it alone, and is the only format of `payloadText` and `payloadBase64`.',
      default: DEFAULT_BODY_FORMAT,
    }),
    credential: nameSchema
      .nullish()
      .describe("One of the caller's credentials, which is looked up at each attempt."),
    retry: retrySchema.nullish(),
    timeoutSeconds: numberBetween(0.001, limits.MAX_TIMEOUT_SECONDS, 'a number of seconds')
      .nullish()
      .meta({
        description:
          "The time allowed for one attempt. A pulled trigger has its worker's lease instead.",
        default: DEFAULT_TIMEOUT_MS / 1000,
      }),
    expiresAfterSeconds: numberBetween(0.001, limits.MAX_DELAY_SECONDS, 'a number of seconds')
      .nullish()
      .describe('No attempt starts later than this after `fireAt`. The trigger ends as `expired`.'),
    jitterSeconds: numberBetween(0, limits.MAX_JITTER_SECONDS, 'a number of seconds')
      .nullish()
      .describe("Adds a random wait of up to this to `fireAt`. It replaces the caller's setting."),
    queue: nameSchema.nullish().meta({
      description: 'The queue whose rate, concurrency and pause apply.',
      default: DEFAULT_QUEUE,
    }),
    priority: priority.nullish().meta({
      description: "Higher goes first among a queue's due triggers.",
      default: DEFAULT_PRIORITY,
    }),
    precise: flagSchema.nullish().meta({
      description:
        'Aims at the very millisecond. It is in flight from a moment before, so a cancel then comes too late.',
      default: false,
    }),
    key: keySchema
      .nullish()
      .describe(
        `The caller's own name for the trigger, of up to ${limits.MAX_KEY_LENGTH} characters. No two of its unfinished triggers share one.`,
      ),
    tags: z
      .array(tagSchema, tagsError)
      .max(limits.MAX_TAGS, tagsError)
      .nullish()
      .describe(
        `Up to ${limits.MAX_TAGS} names to cancel by, of up to ${limits.MAX_KEY_LENGTH} characters each. A repeat counts once.`,
      ),
    region: regionSchema
      .nullish()
      .describe(
        'The region that keeps and fires it, by default the one that is called. A batch goes to another region only if all its items name that one.',
      ),
  })
  .describe(`A webhook, a record, a message or a job, for later. ${ONE_OF_EACH}`);

/** It takes any value, since the standard has one that is not valid ignored. */
const traceparentSchema = z
  .unknown()
  .optional()
  .describe("A W3C trace context, in place of the request's header. An invalid one is ignored.");

export const batchItemSchema = triggerRequestSchema
  .extend({
    idempotencyKey: idempotencyKeySchema
      .nullish()
      .describe('Does for this item what the `Idempotency-Key` header does for a single trigger.'),
    traceparent: traceparentSchema,
    tracestate: z
      .unknown()
      .optional()
      .describe("The vendors' part of the item's `traceparent`. An invalid one is ignored."),
  })
  .describe(`A trigger in a batch. ${ONE_OF_EACH}`);

/** The reader takes this apart itself and validates each item alone, so that it can fail alone. */
export const batchRequestSchema = z
  .strictObject({ triggers: z.array(batchItemSchema).max(limits.MAX_BATCH_TRIGGERS) })
  .describe('Triggers that are accepted or refused one by one.');

/** The fields that have a default in a register are stated again, since here they have none. */
export const patchRequestSchema = triggerRequestSchema
  .pick({
    delaySeconds: true,
    fireAt: true,
    payload: true,
    payloadText: true,
    payloadBase64: true,
    callbackUrl: true,
    kafka: true,
    sqs: true,
    pull: true,
  })
  .extend({
    method: methodSchema.nullish().describe('GET cannot go with a payload.'),
    headers: webhookHeadersSchema.nullish().describe("Replaces all of a webhook's headers."),
    bodyFormat: bodyFormatSchema.nullish().describe('`envelope` or `raw`.'),
    credential: z
      .union([nameSchema, z.literal('')], 'must be the name of a credential, or "" for none.')
      .nullish()
      .describe('An empty string takes it away.'),
    priority: priority.nullish().describe("Higher goes first among a queue's due triggers."),
  })
  .describe(
    'What to change: at least one field. What is left out stays as it is. `kafka`, `sqs` and `pull` replace the whole target.',
  );

/** What a schedule gives each of its runs. */
export const inheritedSchema = triggerRequestSchema.omit({
  delaySeconds: true,
  fireAt: true,
  key: true,
  precise: true,
  region: true,
});

export type TriggerFields = z.output<typeof batchItemSchema>;
export type InheritedFields = z.output<typeof inheritedSchema>;
export type PatchFields = z.output<typeof patchRequestSchema>;
