import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import * as limits from '../../limits';
import { type HeaderRule, headersSchema, OWN_HEADER_PREFIXES, startsWithAny } from '../headers';
import { callbackUrlSchema } from '../webhook/fields';

/* Every message here is worded to follow the name of its field. */

/** SQS takes only the characters of XML 1.0, in a body and in an attribute. */
const NOT_XML = /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;
const NOT_XML_FAULT = 'has a control character or another that SQS refuses.';

/** What keeps these bytes from being a message's body, if anything does. */
export function faultOfMessageBody(payload: Buffer): string | undefined {
  if (payload.length === 0) return 'is empty, and SQS takes no empty message.';
  if (!isUtf8(payload)) return 'is not UTF-8, and a message of SQS is text.';
  return NOT_XML.test(payload.toString()) ? NOT_XML_FAULT : undefined;
}

/** SQS finds the queue by reading this path itself, so it has only one spelling. */
const QUEUE_URL = /^https?:\/\/[^/?#]+(?:\/[\w-]+)+(?:\.fifo)?$/;

export const queueUrlSchema = callbackUrlSchema.regex(
  QUEUE_URL,
  "must be a queue's URL, such as https://sqs.eu-west-1.amazonaws.com/123456789012/orders.",
);

const groupIdError = `must be 1 to ${limits.MAX_SQS_GROUP_ID_LENGTH} ASCII letters, digits or punctuation marks, with no space.`;

export const groupIdSchema = z
  .string(groupIdError)
  .max(limits.MAX_SQS_GROUP_ID_LENGTH, groupIdError)
  .regex(/^[!-~]+$/, groupIdError);

const ATTRIBUTE_NAME = /^[\w-]+(?:\.[\w-]+)*$/;

const faultOfAttribute: HeaderRule = (name, value, earlier) => {
  if (earlier.length === limits.MAX_SQS_ATTRIBUTES) {
    return `is one too many. SQS allows 10 attributes, and Tocsin needs one for the trigger's id.`;
  }
  if (!ATTRIBUTE_NAME.test(name) || name.length > limits.MAX_SQS_ATTRIBUTE_NAME_LENGTH) {
    return `is not an attribute's name. Use up to ${limits.MAX_SQS_ATTRIBUTE_NAME_LENGTH} letters, digits, hyphens and underscores, with single dots between them.`;
  }
  if (startsWithAny(name.toLowerCase(), ['aws.', 'amazon.', ...OWN_HEADER_PREFIXES])) {
    return 'is reserved for AWS or for Tocsin. Use another name.';
  }
  if (value === '') return 'is empty, and SQS takes no empty attribute. Leave it out.';
  return NOT_XML.test(value) ? NOT_XML_FAULT : undefined;
};

export const attributesSchema = headersSchema(faultOfAttribute, '{"source": "shop"}');

export const sqsTargetSchema = z
  .strictObject(
    {
      queueUrl: queueUrlSchema.describe("A queue within the caller's `allowedQueueUrls`."),
      groupId: groupIdSchema
        .nullish()
        .describe("The message's group. For a FIFO queue, the default is the trigger's id."),
      attributes: attributesSchema
        .nullish()
        .describe(
          `Up to ${limits.MAX_SQS_ATTRIBUTES} string attributes, of ${limits.MAX_HEADERS_BYTES} bytes in all. Reads mask the values.`,
        ),
    },
    'must be an object, such as {"queueUrl": "https://sqs.eu-west-1.amazonaws.com/123456789012/orders"}.',
  )
  .describe('A message to send to Amazon SQS. The payload is its body.');
