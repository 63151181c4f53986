import { BODY_FORMATS, HTTP_METHODS } from '@tocsin/domain';
import { z } from 'zod';
import { topicSchema } from './field.schemas';
import {
  MAX_HEADERS,
  MAX_HEADERS_BYTES,
  MAX_RECORD_KEY_BYTES,
  MAX_TOPIC_LENGTH,
  MAX_URL_LENGTH,
} from './limits';
import {
  faultOfHeaders,
  faultOfRecordHeader,
  faultOfUrl,
  faultOfWebhookHeader,
  HALF_SURROGATE,
  HALF_SURROGATE_FAULT,
  type HeaderRule,
} from './target-rules';

/* Every message here is worded to follow the name of its field. */

export const callbackUrlSchema = z
  .string('must be a string with an http or https URL.')
  .max(MAX_URL_LENGTH, `may have at most ${MAX_URL_LENGTH} characters.`)
  .check(({ value, issues }) => {
    const message = faultOfUrl(value);
    if (message !== undefined) issues.push({ code: 'custom', message, input: value });
  });

export const methodSchema = z.enum(HTTP_METHODS, `must be one of ${HTTP_METHODS.join(', ')}.`);
export const bodyFormatSchema = z.enum(BODY_FORMATS, `must be one of ${BODY_FORMATS.join(', ')}.`);

export type HeaderFields = Record<string, string | null>;

function headersSchema(rule: HeaderRule, example: string): z.ZodType<HeaderFields> {
  return z
    .record(
      z.string(),
      z.string('must be a string.').nullable(),
      `must be an object, such as ${example}.`,
    )
    .check(({ value, issues }) => {
      const fault = issues.length === 0 ? faultOfHeaders(value, rule) : undefined;
      if (fault !== undefined) issues.push({ code: 'custom', input: value, ...fault });
    });
}

export const webhookHeadersSchema = headersSchema(
  faultOfWebhookHeader,
  '{"Authorization": "Bearer …"}',
);
export const recordHeadersSchema = headersSchema(faultOfRecordHeader, '{"source": "shop"}');

const recordKeyError = `must be a string of at most ${MAX_RECORD_KEY_BYTES} bytes.`;

export const recordKeySchema = z
  .string(recordKeyError)
  .refine((key) => Buffer.byteLength(key) <= MAX_RECORD_KEY_BYTES, recordKeyError)
  .refine((key) => !HALF_SURROGATE.test(key), HALF_SURROGATE_FAULT);

export const kafkaTargetSchema = z
  .strictObject(
    {
      topic: topicSchema.describe(
        `A topic within the caller's \`allowedTopics\`. Its name has up to ${MAX_TOPIC_LENGTH} characters.`,
      ),
      key: recordKeySchema
        .nullish()
        .describe(
          `The record's key, which picks its partition: up to ${MAX_RECORD_KEY_BYTES} bytes of UTF-8.`,
        ),
      headers: recordHeadersSchema
        .nullish()
        .describe(
          `The record's headers: up to ${MAX_HEADERS}, of ${MAX_HEADERS_BYTES} bytes in all. Reads mask the values.`,
        ),
    },
    'must be an object, such as {"topic": "orders"}.',
  )
  .describe('A Kafka record to publish. The payload is its value.');
