import { INCIDENT_KINDS } from '@tocsin/domain';
import { z } from 'zod';
import { nameSchema, topicSchema } from '../field.schemas';
import { instantViewSchema } from '../response.schemas';
import { callbackUrlSchema } from '../targets/webhook/fields';

/* Every message here is worded to follow the name of its field. */

const kind = z.enum(INCIDENT_KINDS, `must be one of ${INCIDENT_KINDS.join(', ')}.`);
const onError = `must be an array with some of ${INCIDENT_KINDS.join(', ')}.`;

export const noticesRequestSchema = z
  .strictObject({
    callbackUrl: callbackUrlSchema
      .nullish()
      .describe("It must be within the caller's `allowedUrls`."),
    credential: nameSchema.nullish().describe('The name of a credential to send them with.'),
    kafka: z
      .strictObject({ topic: topicSchema }, 'must be an object, such as {"topic": "notices"}.')
      .nullish(),
    on: z.array(kind, onError).min(1, onError).nullish().describe('By default, all.'),
  })
  .describe('Where a caller hears of what goes wrong. Give one of `callbackUrl` and `kafka`.');

export const noticesViewSchema = z
  .object({
    callbackUrl: z.string().nullable(),
    credential: z.string().nullable(),
    kafka: z.object({ topic: z.string() }).nullable(),
    on: z.array(kind),
  })
  .describe('Where a caller hears of what goes wrong.');

export const noticesDeletedSchema = z
  .object({ status: z.literal('deleted') })
  .describe('No more notices are begun.');

export const noticeSchema = z
  .object({
    type: z.literal('Notice'),
    caller: z.string(),
    from: instantViewSchema.describe('When the first of its incidents happened.'),
    to: instantViewSchema,
    counts: z.object({
      deadLettered: z.int(),
      expired: z.int(),
      rejected: z.int(),
      breakerOpened: z.int(),
    }),
    examples: z
      .array(
        z.object({
          kind,
          triggerId: z.string().nullable(),
          destination: z.string().nullable(),
          error: z.string().nullable(),
        }),
      )
      .describe('Up to ten, each of a different kind, destination or error.'),
  })
  .describe('The payload of a notice: what has gone wrong since the last.');

export type NoticesView = z.infer<typeof noticesViewSchema>;
