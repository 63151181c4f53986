import { keySchema, nameSchema, triggerIdSchema as triggerId } from '@tocsin/contracts';
import {
  MAX_ERROR_LENGTH,
  MAX_FAILURES_KEPT,
  MAX_RESPONSE_BYTES,
  type PortableRow,
  shardOf,
  shardOfKey,
} from '@tocsin/domain';
import { z } from 'zod';
import { type CallerRow, callerRow, type CredentialRow, credentialRow } from './caller-row.schema';
import {
  bytes,
  counter,
  dueInstant,
  flag,
  instant,
  list,
  matching,
  oneOf,
  record,
  shardOfId,
  whole,
} from './field.schemas';
import { idempotency, registration } from './registration.schema';
import { scheduleRow } from './schedule-row.schema';

/*
 * A processor trusts its inbox, so a row from a file is held to all that the API and the stored
 * formats demand. Every message is worded to follow the name of its field.
 */

const MAX_STATUS_CODE = 999;
const STATUSES = ['pending', 'in_flight', 'delivered', 'failed', 'cancelled', 'expired'] as const;

const WRONG_SHARD =
  'does not go with this id and caller, so the trigger could not be found by it. Put back what was changed.';

const failure = record({
  startedAt: instant,
  durationMs: counter,
  statusCode: whole(0, MAX_STATUS_CODE).nullable(),
  error: matching(
    (text) => text.length <= MAX_ERROR_LENGTH,
    `must be text of at most ${MAX_ERROR_LENGTH} characters.`,
  ).nullable(),
  response: bytes(MAX_RESPONSE_BYTES),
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
  voidLeases: counter,
  replacedAt: instant.nullable(),
  failures: list(failure, 0, MAX_FAILURES_KEPT),
  bulkReplay: record({
    startedAt: instant,
    ratePerSecond: z.number('must be null, or a number.').positive('must be over 0.').nullable(),
  })
    .nullable()
    .default(null),
  replayWaitMs: whole(0, Number.MAX_SAFE_INTEGER).default(0),
})
  .check(({ value, issues }) => {
    if (issues.length > 0) return;
    const { caller, key, schedule } = value.registration;
    const shard = schedule ? shardOfKey(caller, schedule.name) : shardOf(value.registration);
    if (shard === undefined || shard === shardOfId(value.triggerId)) return;
    const own = key === null ? 'idempotency' : 'key';
    const path = ['registration', schedule ? 'schedule' : own];
    issues.push({ code: 'custom', path, message: WRONG_SHARD, input: value });
  })
  .transform((row) => ({ ...row, purgeRequested: false, jobsBefore: 0 }))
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
}).refine((row) => shardOfId(row.triggerId) === shardOfId(row.originalId), {
  path: ['originalId'],
  error: 'is in another shard than the alias, so the alias would lead nowhere.',
});

const rejection = record({
  type: z.literal('Rejection'),
  triggerId,
  caller: nameSchema,
  key: keySchema.nullable(),
  fireAt: dueInstant,
  reason: oneOf(['idempotency_key_reused', 'key_in_use', 'internal_error']),
  holderId: triggerId.nullable(),
  at: instant,
});

const reservation = record({
  type: z.literal('Reservation'),
  triggerId,
  caller: nameSchema,
  key: keySchema,
  idempotency,
  fireAt: dueInstant,
  replacedAt: instant,
}).refine((row) => shardOfKey(row.caller, row.key) === shardOfId(row.triggerId), {
  path: ['key'],
  error: WRONG_SHARD,
});

export type ExportRow = PortableRow | CallerRow | CredentialRow;

/** Keyed by kind, so that a new kind of portable row does not compile until it has a schema. */
export const ROW_SCHEMAS: {
  readonly [Kind in ExportRow['type']]: z.ZodType<Extract<ExportRow, { type: Kind }>>;
} = {
  Schedule: scheduleRow,
  Trigger: trigger,
  Alias: alias,
  Rejection: rejection,
  Reservation: reservation,
  Caller: callerRow,
  Credential: credentialRow,
};
