import { ANY_URL, faultOfUrlRule } from '@tocsin/destinations';
import {
  MAX_WINDOW_MS,
  originIn,
  PULL_PREFIX,
  SCHEDULE_STATUSES,
  SQS_PREFIX,
  STATUSES,
} from '@tocsin/domain';
import { z } from 'zod';
import {
  flagSchema,
  keySchema,
  nameSchema,
  rateSchema,
  scheduleNameSchema,
  tagSchema,
  topicSchema,
} from '../field.schemas';
import {
  DEFAULT_PAGE_ITEMS,
  DEFAULT_WINDOW_SECONDS,
  MAX_KEY_LENGTH,
  MAX_PAGE_ITEMS,
  MAX_URL_LENGTH,
} from '../limits';
import { instantSchema } from '../request.schemas';
import { queueUrlSchema } from '../targets/sqs/fields';
import { faultOfUrl } from '../targets/webhook/fields';
import { parseInstant, parseInstantRoundingDown } from '../time';

/* Every message here is worded to follow the name of its field. */

const TOPIC_PREFIX = 'kafka:';
/** An offset's `+` that was not percent-encoded arrives as a space. A `-` arrives as it is. */
const LOST_PLUS = /(?<=:\d\d(?:[.,]\d{1,30})?) {1,2}(?=\d\d[\d:]{0,6}(?:\[|$))/;

const withPlus = (parse: typeof parseInstant) =>
  instantSchema((text) => parse(text.replace(LOST_PLUS, '+')));
const notBefore = withPlus(parseInstant);
const upTo = withPlus(parseInstantRoundingDown);

function countUpTo(max: number): z.ZodType<number, string> {
  const error = `must be a whole number from 1 to ${max}.`;
  return z
    .string()
    .regex(/^\d+$/, error)
    .transform(Number)
    .refine((count) => count >= 1 && count <= max, error);
}

function wordOf<const Word extends string>(words: readonly Word[]) {
  return z
    .string()
    .toLowerCase()
    .pipe(z.enum(words, `must be one of ${words.join(', ')}.`));
}

const ADDRESSES = [
  [TOPIC_PREFIX, topicSchema],
  [PULL_PREFIX, nameSchema],
  [SQS_PREFIX, queueUrlSchema],
] as const;

/** A path is refused, not dropped: a replay would reach further than was asked. */
function destinationIn(text: string): string | undefined {
  for (const [prefix, schema] of ADDRESSES) {
    if (text.startsWith(prefix))
      return schema.safeParse(text.slice(prefix.length)).success ? text : undefined;
  }
  const [, url = text, credential = ''] = /^([^#]*)(#[\w.-]+)$/.exec(text) ?? [];
  const origin = originIn(url);
  const isOrigin = faultOfUrl(url) === undefined && [origin, `${origin}/`].includes(url);
  return isOrigin ? origin.toLowerCase() + credential : undefined;
}

const destinationError = `must be a scheme, a host and any port with no path, such as "https://shop.example", or ${TOPIC_PREFIX} and a topic, ${PULL_PREFIX} and a queue, or ${SQS_PREFIX} and a queue's URL.`;

export const destinationSchema = z.string(destinationError).transform((text, { issues }) => {
  const found = destinationIn(text);
  if (found !== undefined) return found;
  issues.push({ code: 'custom', message: destinationError, input: text });
  return z.NEVER;
});

const errorError = 'must be the text of an error, as a group of dead letters shows it.';
const tag = tagSchema.nullish().describe('One of their tags.');
const queue = nameSchema.nullish().describe('Their queue.');
const cursor = z.string('must be the nextCursor of an earlier answer, in quotes.').nullish();

/** It is written as an entry of `allowedUrls` is. */
export const urlPrefixSchema = z
  .string('must be a string with a URL, such as "https://shop.example/hooks".')
  .max(MAX_URL_LENGTH, `may have at most ${MAX_URL_LENGTH} characters.`)
  .check(({ value, issues }) => {
    const fault =
      value === ANY_URL ? 'must be a URL, such as https://shop.example' : faultOfUrlRule(value);
    if (fault !== undefined)
      issues.push({ code: 'custom', message: `${fault.replace('* or ', '')}.`, input: value });
  });

const urlPrefix = urlPrefixSchema
  .nullish()
  .describe('Their callback URL lies within it, by whole path segments.');

const sharedFilter = {
  tag,
  queue,
  urlPrefix,
  acceptedFrom: notBefore.nullish().describe('They were registered at this time or later.'),
  acceptedTo: upTo.nullish().describe('They were registered at this time or earlier.'),
};

export const triggerFilterShape = {
  ...sharedFilter,
  schedule: scheduleNameSchema.nullish().describe('The schedule that they are runs of.'),
  from: notBefore.nullish().describe('`fireAt` is this time or later.'),
  to: upTo.nullish().describe('`fireAt` is this time or earlier.'),
};

const deadLetterFilter = {
  destination: destinationSchema.nullish().describe('Where they were bound, as a group has it.'),
  error: z.string(errorError).nullish().describe("Their last attempt's error, as a group has it."),
  ...sharedFilter,
  failedFrom: notBefore.nullish().describe('They failed at this time or later.'),
  failedTo: upTo.nullish().describe('They failed at this time or earlier.'),
};

function paging(defaultOrder: 'asc' | 'desc') {
  return {
    order: wordOf(['asc', 'desc'])
      .default(defaultOrder)
      .describe(`\`asc\` or \`desc\`. The default is \`${defaultOrder}\`.`),
    limit: countUpTo(MAX_PAGE_ITEMS)
      .default(DEFAULT_PAGE_ITEMS)
      .describe(`The most items in the page: up to ${MAX_PAGE_ITEMS}, or ${DEFAULT_PAGE_ITEMS}.`),
    cursor: cursor.describe('The `nextCursor` of the page before, with the same filter and order.'),
  };
}

export const triggerListQuerySchema = z.object({
  status: wordOf(STATUSES)
    .nullish()
    .describe(`One of ${STATUSES.map((status) => `\`${status}\``).join(', ')}.`),
  ...triggerFilterShape,
  key: keySchema.nullish().describe('Their key. Every trigger that has had it is listed.'),
  idSuffix: z
    .string()
    .regex(/^\w{4,32}$/, 'must be the last 4 to 32 characters of an id.')
    .nullish()
    .describe('How their id ends.'),
  ...paging('asc'),
});

export const deadLetterListQuerySchema = z.object({ ...deadLetterFilter, ...paging('desc') });

export const scheduleFilterSchema = z.object({
  prefix: z
    .string()
    .max(MAX_KEY_LENGTH * 2, 'is longer than any name.')
    .nullish()
    .describe('How their names start.'),
  tag,
  status: wordOf(SCHEDULE_STATUSES).nullish().describe('`active`, `paused` or `finished`.'),
  urlPrefix,
  owner: nameSchema.nullish().describe('The label of the file for `apply` that they belong to.'),
});

export const queueListQuerySchema = z.object({
  withWork: wordOf(['true', 'false'])
    .nullish()
    .describe(
      'With `true`, it also lists the queues that have unfinished triggers or dead letters, and counts those.',
    ),
});

export const statsQuerySchema = z.object({
  windowSeconds: countUpTo(MAX_WINDOW_MS / 1000)
    .nullish()
    .describe(`The window's length, ${DEFAULT_WINDOW_SECONDS} by default. Give this or \`from\`.`),
  from: notBefore.nullish().describe("The window's start."),
  to: upTo.nullish().describe("The window's end. The default is now."),
});

export const bulkReplayRequestSchema = z
  .strictObject({
    ...deadLetterFilter,
    ratePerSecond: rateSchema
      .nullish()
      .describe(
        'The most attempts each second, for all of them together. Without it, all are due at once.',
      ),
    dryRun: flagSchema.nullish().describe('Counts them, and replays none.'),
    cursor: cursor.describe('The `nextCursor` of the call before, to go on where it stopped.'),
  })
  .describe('Which dead letters to replay, and how fast. With no filter it is all of them.');
