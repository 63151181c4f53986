import { isInternalTopic } from '@tocsin/destinations';
import { DEFAULT_CALLER_SETTINGS as DEFAULTS } from '@tocsin/domain';
import { z } from 'zod';
import {
  flagSchema,
  keySchema,
  nameSchema,
  numberBetween,
  rateSchema,
  topicRuleSchema,
  topicSchema,
  wholeNumberBetween,
} from './field.schemas';
import * as limits from './limits';

/* Every message here is worded to follow the name of its field. */

function listOf(item: z.ZodString, maxItems: number, example: string): z.ZodArray<z.ZodString> {
  const error = `must be an array of up to ${maxItems} strings, such as ["${example}"].`;
  return z.array(item, error).max(maxItems, error);
}

const urlRuleError = `must be a string of up to ${limits.MAX_URL_LENGTH} characters.`;
const urlRule = z.string(urlRuleError).max(limits.MAX_URL_LENGTH, urlRuleError);

export const intakeTopicSchema = topicSchema.refine(
  (topic) => !isInternalTopic(topic),
  'is internal to Kafka or its schema registry. Use another topic.',
);

const breakerSeconds = numberBetween(0.1, limits.MAX_BREAKER_SECONDS, 'a number of seconds');

export const breakerSchema = z
  .strictObject(
    {
      failureRatio: numberBetween(0, 1, 'a fraction').nullish().meta({
        description:
          "It opens when more than this share of the window's attempts failed. At 1 it never does.",
        default: DEFAULTS.breaker.failureRatio,
      }),
      windowSeconds: breakerSeconds.nullish().meta({
        description: 'How far back attempts count.',
        default: DEFAULTS.breaker.windowMs / 1000,
      }),
      minAttempts: wholeNumberBetween(1, limits.MAX_BREAKER_ATTEMPTS).nullish().meta({
        description: 'It stays closed while the window has fewer attempts than this.',
        default: DEFAULTS.breaker.minAttempts,
      }),
      openSeconds: breakerSeconds.nullish().meta({
        description:
          'The longest wait between probes, and the longest pause that a Retry-After gets.',
        default: DEFAULTS.breaker.openMs / 1000,
      }),
    },
    'must be an object, such as {"openSeconds": 30}.',
  )
  .describe('When to stop calling a destination that keeps failing.');

export const callerRequestSchema = z
  .strictObject({
    id: nameSchema.nullish().describe('If given, it must be the id in the path.'),
    allowedUrls: listOf(urlRule, limits.MAX_ALLOWED_URLS, 'https://shop.example/hooks')
      .nullish()
      .meta({
        description:
          'Each allows one origin, or its subdomains with `*.`, and the paths under its own.',
        default: DEFAULTS.allowedUrls,
      }),
    allowedTopics: listOf(topicRuleSchema, limits.MAX_ALLOWED_TOPICS, 'orders').nullish().meta({
      description:
        'The Kafka topics that triggers may name as their target. A name may end in `*`.',
      default: DEFAULTS.allowedTopics,
    }),
    allowedQueueUrls: listOf(
      urlRule,
      limits.MAX_ALLOWED_URLS,
      'https://sqs.eu-west-1.amazonaws.com/123456789012',
    )
      .nullish()
      .meta({
        description: 'The SQS queues that triggers may name, written as `allowedUrls` are.',
        default: DEFAULTS.allowedQueueUrls,
      }),
    kafkaIntake: flagSchema.nullish().meta({
      description: 'Lets whoever may write to the `requests` topic act as this caller.',
      default: DEFAULTS.kafkaIntake,
    }),
    intakeTopics: listOf(intakeTopicSchema, limits.MAX_INTAKE_TOPICS, 'shop.triggers')
      .nullish()
      .meta({
        description: `Up to ${limits.MAX_INTAKE_TOPICS} topics whose records are requests of this caller alone.`,
        default: DEFAULTS.intakeTopics,
      }),
    outcomes: flagSchema.nullish().meta({
      description: "Publishes the events of this caller's triggers to the `outcomes` topic.",
      default: DEFAULTS.outcomes,
    }),
    allowPrivateNetworks: flagSchema.nullish().meta({
      description: 'Allows private and loopback addresses. Link-local ones are never allowed.',
      default: false,
    }),
    allowLoopback: flagSchema.nullish().meta({
      description: 'Allows loopback addresses without the other private ones.',
      default: false,
    }),
    maxPayloadBytes: wholeNumberBetween(0, limits.MAX_PAYLOAD_BYTES).nullish().meta({
      description: 'The largest payload of a trigger.',
      default: DEFAULTS.maxPayloadBytes,
    }),
    registersPerSecond: rateSchema
      .nullish()
      .describe(
        'Triggers that each API instance accepts in a second. Without it there is no limit.',
      ),
    maxConcurrentCalls: wholeNumberBetween(1, limits.MAX_CONCURRENCY).nullish().meta({
      description: 'Calls that each dispatcher has open at once.',
      default: DEFAULTS.maxConcurrentCalls,
    }),
    jitterSeconds: numberBetween(0, limits.MAX_JITTER_SECONDS, 'a number of seconds')
      .nullish()
      .meta({
        description: 'For triggers that give no `jitterSeconds` of their own.',
        default: DEFAULTS.jitterMs / 1000,
      }),
    breaker: breakerSchema.nullish(),
  })
  .describe('What a caller may call, and how much.');

export const keyRequestSchema = z
  .strictObject({ label: keySchema.nullish().describe('Says what the key is for.') })
  .describe('A new API key. The body may be left out.');

export const rotationRequestSchema = z
  .strictObject({
    overlapSeconds: numberBetween(0, limits.MAX_OVERLAP_SECONDS, 'a number of seconds')
      .nullish()
      .meta({
        description: 'How long the old secret goes on signing beside the new one.',
        default: limits.DEFAULT_OVERLAP_SECONDS,
      }),
  })
  .describe('How to rotate a signing secret. The body may be left out.');

export const callerViewSchema = z
  .object({
    id: z.string(),
    allowedUrls: z.array(z.string()),
    allowedTopics: z.array(z.string()),
    allowedQueueUrls: z.array(z.string()).optional().describe('Left out if there are none.'),
    kafkaIntake: z.boolean(),
    intakeTopics: z.array(z.string()),
    outcomes: z.boolean(),
    allowPrivateNetworks: z.boolean(),
    allowLoopback: z.boolean().describe('True if loopback is the only private range allowed.'),
    maxPayloadBytes: z.int(),
    registersPerSecond: z.number().nullable().describe('Null is no limit.'),
    maxConcurrentCalls: z.int(),
    jitterSeconds: z.number(),
    breaker: z.object({
      failureRatio: z.number(),
      windowSeconds: z.number(),
      minAttempts: z.int(),
      openSeconds: z.number(),
    }),
  })
  .describe("A caller's settings, with the defaults filled in.");

export const callerListSchema = z
  .object({ items: z.array(callerViewSchema) })
  .describe('Every caller.');

const keyId = z.string().describe('Names the key in order to revoke it. It is not a secret.');

export const issuedKeySchema = z
  .object({ apiKey: z.string().describe('Only its digest is stored.'), keyId })
  .describe('A new API key.');

export const keyListSchema = z
  .object({
    items: z.array(
      z.object({
        keyId,
        createdAt: z.string().meta({ format: 'date-time' }),
        label: z.string().optional(),
      }),
    ),
  })
  .describe("A caller's API keys.");

export const revokedKeySchema = z
  .object({ keyId, status: z.literal('revoked') })
  .describe('A key that no longer works.');

export const callerDeletedSchema = z
  .object({ id: z.string(), status: z.literal('deleted') })
  .describe('A caller whose keys no longer work.');

export const signingSecretSchema = z
  .object({
    signingSecret: z.string().describe('`whsec_` and base64, as Standard Webhooks has it.'),
  })
  .describe("The secret that signs a caller's webhooks.");

export type CallerView = z.infer<typeof callerViewSchema>;
export type CallerList = z.infer<typeof callerListSchema>;
export type IssuedKey = z.infer<typeof issuedKeySchema>;
export type KeyList = z.infer<typeof keyListSchema>;
export type RevokedKey = z.infer<typeof revokedKeySchema>;
export type SigningSecret = z.infer<typeof signingSecretSchema>;
export type CallerDeleted = z.infer<typeof callerDeletedSchema>;
