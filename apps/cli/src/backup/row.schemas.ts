import {
  idempotencyKeySchema,
  MAX_ATTEMPTS,
  MAX_BACKOFF_SECONDS,
  MAX_BACKOFF_STEPS,
  MAX_DELAY_SECONDS,
  MAX_NESTING_DEPTH,
  MAX_PAYLOAD_BYTES,
  MAX_TIMEOUT_SECONDS,
  MAX_YEARS_AHEAD,
  triggerRequestSchema,
} from '@tocsin/contracts';
import {
  BODY_FORMATS,
  HTTP_METHODS,
  isTriggerId,
  MAX_ERROR_LENGTH,
  MAX_FAILURES_KEPT,
  MAX_RESPONSE_BYTES,
  partitionOf,
  type PortableRow,
  SLOT_COUNT,
  slotOfKey,
} from '@tocsin/domain';
import { z } from 'zod';

/*
 * A processor trusts its inbox, so a row from a file is held to all that the API and the stored
 * formats demand. Every message is worded to follow the name of its field.
 */

/** The API takes any past `fireAt` with a four-digit year, at any offset. */
const EARLIEST_FIRE_AT = Date.parse('-000001-12-31T00:00:00Z');
const LATEST_INSTANT = Date.parse('9999-12-31T23:59:59.999Z');
/** Counters are stored in 32 bits, and go on counting after the import. */
const MAX_COUNTER = 1_000_000_000;
const MAX_STATUS_CODE = 999;
const STATUSES = ['pending', 'in_flight', 'delivered', 'failed', 'cancelled'] as const;
const JSON_STRING = /"(?:[^"\\]|\\.)*"/g;

function whole(min: number, max: number, kind = 'a whole number'): z.ZodNumber {
  const error = `must be ${kind} from ${min} to ${max}, written without quotes.`;
  return z.number(error).refine((n) => Number.isInteger(n) && n >= min && n <= max, error);
}

function matching(test: (text: string) => boolean, error: string): z.ZodString {
  return z.string(error).refine(test, error);
}

function oneOf<const Name extends string>(names: readonly Name[]): z.ZodType<Name> {
  return z.enum(names, `must be one of ${names.join(', ')}.`);
}

function record<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, 'must be an object.');
}

function list<Item>(item: z.ZodType<Item>, min: number, max: number): z.ZodType<Item[]> {
  const error = `must be an array of ${min} to ${max} items.`;
  return z.array(item, error).min(min, error).max(max, error);
}

const slotOf = (id: string): number => partitionOf(id, SLOT_COUNT);

const MILLISECONDS = 'whole milliseconds since 1970,';
const instant = whole(0, LATEST_INSTANT, MILLISECONDS);
const dueInstant = whole(EARLIEST_FIRE_AT, LATEST_INSTANT, MILLISECONDS);
const counter = whole(0, MAX_COUNTER);
const triggerId = matching(isTriggerId, 'must be a trigger id: trg_ and 28 letters and digits.');
const caller = matching(
  (name) => /^[a-z\d_.-]{1,64}$/.test(name),
  'must be up to 64 lower-case letters, digits, "-", "_" and ".".',
);

function faultOfPayload(text: string): string | undefined {
  if (Buffer.byteLength(text) > MAX_PAYLOAD_BYTES) {
    return `may take at most ${MAX_PAYLOAD_BYTES} bytes.`;
  }
  if (/\p{Cs}/u.test(text)) return 'has half a surrogate pair, which UTF-8 cannot hold.';
  try {
    JSON.parse(text);
  } catch {
    return 'must hold JSON text, and does not.';
  }
  let depth = 0;
  for (const character of text.replace(JSON_STRING, '')) {
    if (character === '[' || character === '{') depth++;
    else if (character === ']' || character === '}') depth--;
    if (depth > MAX_NESTING_DEPTH) return `may nest at most ${MAX_NESTING_DEPTH} levels deep.`;
  }
  return undefined;
}

const payload = z
  .string('must be null, or a string that holds the JSON text.')
  .check(({ value, issues }) => {
    const message = faultOfPayload(value);
    if (message !== undefined) issues.push({ code: 'custom', message, input: value });
  })
  .transform((text) => Buffer.from(text));

const delivery = record({
  target: record({
    url: triggerRequestSchema.shape.callbackUrl,
    method: oneOf(HTTP_METHODS),
    headers: triggerRequestSchema.shape.headers.transform((headers) =>
      Object.entries(headers ?? {}).flatMap(([name, value]) =>
        value === null ? [] : [{ name, value }],
      ),
    ),
    bodyFormat: oneOf(BODY_FORMATS),
  }),
  payload: payload.nullable(),
  timeoutMs: whole(1, MAX_TIMEOUT_SECONDS * 1000),
}).refine(({ target, payload }) => target.method !== 'GET' || payload === null, {
  path: ['payload'],
  error: 'must be null, since GET sends no body.',
});

const jitterError = 'must be a fraction from 0 to 1.';

const registration = record({
  caller,
  acceptedAt: instant,
  fireAt: dueInstant,
  delivery,
  retry: record({
    maxAttempts: whole(1, MAX_ATTEMPTS),
    backoffMs: list(whole(0, MAX_BACKOFF_SECONDS * 1000), 1, MAX_BACKOFF_STEPS),
    jitter: z.number(jitterError).min(0, jitterError).max(1, jitterError),
  }),
  idempotency: record({
    key: idempotencyKeySchema,
    fingerprint: matching((text) => /^[\w-]{1,64}$/.test(text), 'must be a digest in base64url.'),
  }).nullable(),
}).refine(({ acceptedAt, fireAt }) => fireAt - acceptedAt <= MAX_DELAY_SECONDS * 1000, {
  path: ['fireAt'],
  error: `is more than ${MAX_YEARS_AHEAD} years after acceptedAt.`,
});

const responseError = `must be base64 of at most ${MAX_RESPONSE_BYTES} bytes.`;

const failure = record({
  startedAt: instant,
  durationMs: counter,
  statusCode: whole(0, MAX_STATUS_CODE).nullable(),
  error: matching(
    (text) => text.length <= MAX_ERROR_LENGTH,
    `must be text of at most ${MAX_ERROR_LENGTH} characters.`,
  ).nullable(),
  response: z
    .base64(responseError)
    .transform((text) => Buffer.from(text, 'base64'))
    .refine((bytes) => bytes.length <= MAX_RESPONSE_BYTES, responseError),
});

const trigger = record({
  type: z.literal('Trigger'),
  triggerId,
  registration,
  status: oneOf(STATUSES),
  statusAt: dueInstant,
  attempts: counter,
  leases: counter,
  releases: counter,
  cancelRequested: z.boolean('must be true or false.'),
  failures: list(failure, 0, MAX_FAILURES_KEPT),
})
  .refine(
    ({ triggerId, registration: { caller, idempotency } }) =>
      !idempotency || slotOfKey(caller, idempotency.key) === slotOf(triggerId),
    {
      path: ['registration', 'idempotency'],
      error:
        'does not go with this id and caller, so a repeat would not find the trigger. ' +
        'Put back what was changed, or set it to null.',
    },
  )
  // Whoever postpones a trigger by editing `fireAt` alone must not have it issued early.
  .transform((row) =>
    row.status === 'pending' && row.statusAt < row.registration.fireAt
      ? { ...row, statusAt: row.registration.fireAt }
      : row,
  );

const alias = record({
  type: z.literal('Alias'),
  triggerId,
  originalId: triggerId,
  at: instant,
}).refine((row) => slotOf(row.triggerId) === slotOf(row.originalId), {
  path: ['originalId'],
  error: 'is in another slot than the alias, so the alias would lead nowhere.',
});

const rejection = record({
  type: z.literal('Rejection'),
  triggerId,
  caller,
  fireAt: dueInstant,
  reason: oneOf(['idempotency_key_reused']),
  at: instant,
});

/** Keyed by kind, so that a new kind of portable row does not compile until it has a schema. */
export const ROW_SCHEMAS: {
  readonly [Kind in PortableRow['type']]: z.ZodType<Extract<PortableRow, { type: Kind }>>;
} = { Trigger: trigger, Alias: alias, Rejection: rejection };
