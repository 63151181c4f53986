import { isTriggerId } from '@tocsin/domain';
import { z } from 'zod';
import {
  MAX_IDEMPOTENCY_KEY_LENGTH,
  MAX_KEY_LENGTH,
  MAX_NAME_LENGTH,
  MAX_RATE_PER_SECOND,
  MAX_TOPIC_LENGTH,
  MIN_RATE_PER_SECOND,
} from './limits';

/* Every message here is worded to follow the name of its field. */

export function numberBetween(min: number, max: number, kind: string): z.ZodNumber {
  const error = `must be ${kind} from ${min} to ${max}, written without quotes.`;
  return z.number(error).min(min, error).max(max, error);
}

export function wholeNumberBetween(min: number, max: number): z.ZodNumber {
  const error = `must be a whole number from ${min} to ${max}.`;
  return numberBetween(min, max, 'a whole number').int(error);
}

export const flagSchema = z.boolean('must be true or false, written without quotes.');

export const rateSchema = numberBetween(MIN_RATE_PER_SECOND, MAX_RATE_PER_SECOND, 'a number');

const nameError = `must be 1 to ${MAX_NAME_LENGTH} letters, digits, dots, hyphens or underscores, and not dots alone.`;

/**
 * Of a queue or a caller. It has no colon, which parts names in the state's keys, and is not a
 * segment that clients drop from a URL's path.
 */
export const nameSchema = z
  .string(nameError)
  .max(MAX_NAME_LENGTH, nameError)
  .regex(/^\.*[\w-][\w.-]*$/, nameError);

const TOPIC_NAME = `a topic's name: up to ${MAX_TOPIC_LENGTH} ASCII letters, digits, dots, hyphens or underscores`;
const topicError = `must be ${TOPIC_NAME}, and not . or .. alone.`;
const topicRuleError = `must be ${TOPIC_NAME}. It may end in *.`;

/** The names that Kafka itself takes. */
export const topicSchema = z
  .string(topicError)
  .max(MAX_TOPIC_LENGTH, topicError)
  .regex(/^(?!\.\.?$)[\w.-]+$/, topicError);

export const topicRuleSchema = z
  .string(topicRuleError)
  .min(1, topicRuleError)
  .max(MAX_TOPIC_LENGTH, topicRuleError)
  .regex(/^[\w.-]*\*?$/, topicRuleError);

export const PLAIN_TEXT = /^[^\p{Cc}\p{Cs}]+$/u;

function plainText(maxLength: number): z.ZodString {
  const error = `must be text of 1 to ${maxLength} characters, in quotes, with no control characters or lone surrogates.`;
  return z
    .string(error)
    .min(1, error)
    .max(maxLength, error)
    .refine((text) => PLAIN_TEXT.test(text), error);
}

export const idempotencyKeySchema = plainText(MAX_IDEMPOTENCY_KEY_LENGTH);
export const tagSchema = plainText(MAX_KEY_LENGTH);

/** Clients drop these two from a URL's path even when they are percent-encoded. */
function pathSegment(kind: string): z.ZodString {
  return plainText(MAX_KEY_LENGTH).refine(
    (text) => text !== '.' && text !== '..',
    `cannot be . or .. alone, which a URL's path cannot hold. Use another ${kind}.`,
  );
}

export const keySchema = pathSegment('key');
export const scheduleNameSchema = pathSegment('name');

const idError = 'must be a trigger id: trg_ and 28 letters and digits.';

export const triggerIdSchema = z.string(idError).refine(isTriggerId, idError);
