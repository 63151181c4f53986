import {
  idempotencyKeySchema,
  MAX_ATTEMPTS,
  MAX_BACKOFF_SECONDS,
  MAX_BACKOFF_STEPS,
  MAX_DELAY_SECONDS,
  MAX_JITTER_SECONDS,
  MAX_NESTING_DEPTH,
  MAX_PAYLOAD_BYTES,
  MAX_TIMEOUT_SECONDS,
  MAX_YEARS_AHEAD,
  nameSchema,
  triggerRequestSchema,
} from '@tocsin/contracts';
import {
  BODY_FORMATS,
  HTTP_METHODS,
  isTriggerId,
  MAX_ERROR_LENGTH,
  MAX_FAILURES_KEPT,
  MAX_PRIORITY,
  MAX_RESPONSE_BYTES,
  partitionOf,
  type PortableRow,
  SLOT_COUNT,
  slotOfKey,
} from '@tocsin/domain';
import { z } from 'zod';
import { type CallerRow, callerRow } from './caller-row.schema';
import {
  between,
  dueInstant,
  flag,
  instant,
  list,
  matching,
  oneOf,
  record,
  sealed,
  whole,
} from './field.schemas';

/*
 * A processor trusts its inbox, so a row from a file is held to all that the API and the stored
 * formats demand. Every message is worded to follow the name of its field.
 */

/** Counters are stored in 32 bits, and go on counting after the import. */
const MAX_COUNTER = 1_000_000_000;
/** Jitter is added after the API has checked the delay. */
const MAX_AHEAD_MS = (MAX_DELAY_SECONDS + MAX_JITTER_SECONDS) * 1000;
const MAX_STATUS_CODE = 999;
const STATUSES = ['pending', 'in_flight', 'delivered', 'failed', 'cancelled', 'expired'] as const;
const JSON_STRING = /"(?:[^"\\]|\\.)*"/g;

const slotOf = (id: string): number => partitionOf(id, SLOT_COUNT);

const counter = whole(0, MAX_COUNTER);
const triggerId = matching(isTriggerId, 'must be a trigger id: trg_ and 28 letters and digits.');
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
    headers: z
      .record(z.string(), sealed, 'must be an object of names and sealed values.')
      .transform((headers) => Object.entries(headers).map(([name, value]) => ({ name, value }))),
    bodyFormat: oneOf(BODY_FORMATS),
  }),
  payload: payload.nullable(),
  timeoutMs: whole(1, MAX_TIMEOUT_SECONDS * 1000),
}).refine(({ target, payload }) => target.method !== 'GET' || payload === null, {
  path: ['payload'],
  error: 'must be null, since GET sends no body.',
});

const registration = record({
  caller: nameSchema,
  acceptedAt: instant,
  fireAt: dueInstant,
  expiresAt: dueInstant.nullable(),
  queue: nameSchema,
  priority: whole(0, MAX_PRIORITY),
  delivery,
  retry: record({
    maxAttempts: whole(1, MAX_ATTEMPTS),
    backoffMs: list(whole(0, MAX_BACKOFF_SECONDS * 1000), 1, MAX_BACKOFF_STEPS),
    jitter: between(0, 1, 'a fraction'),
  }),
  idempotency: record({
    key: idempotencyKeySchema,
    fingerprint: matching((text) => /^[\w-]{1,64}$/.test(text), 'must be a digest in base64url.'),
  }).nullable(),
})
  .refine(({ acceptedAt, fireAt }) => fireAt - acceptedAt <= MAX_AHEAD_MS, {
    path: ['fireAt'],
    error: `is more than ${MAX_YEARS_AHEAD} years after acceptedAt.`,
  })
  .refine(({ fireAt, expiresAt }) => expiresAt === null || expiresAt >= fireAt, {
    path: ['expiresAt'],
    error: 'is before fireAt, so the trigger could never fire. Move both, or set it to null.',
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
  cancelRequested: flag,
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
  caller: nameSchema,
  fireAt: dueInstant,
  reason: oneOf(['idempotency_key_reused']),
  at: instant,
});

export type ExportRow = PortableRow | CallerRow;

/** Keyed by kind, so that a new kind of portable row does not compile until it has a schema. */
export const ROW_SCHEMAS: {
  readonly [Kind in ExportRow['type']]: z.ZodType<Extract<ExportRow, { type: Kind }>>;
} = { Trigger: trigger, Alias: alias, Rejection: rejection, Caller: callerRow };
