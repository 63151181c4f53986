import { MAX_ERROR_LENGTH } from '@tocsin/domain';
import { DEFAULT_LEASE_SECONDS, MAX_RECEIPTS_BODY_BYTES } from '../limits';
import { NO_FIELDS, parseSettings } from '../settings-reader';
import { secondsToMs } from '../time';
import { isGiven } from '../validation';
import * as schemas from './pull.schemas';

export interface PullRequest {
  readonly max: number;
  readonly waitMs: number;
  readonly leaseMs: number;
  readonly jsonAsText: boolean;
}

/** What a worker says of some receipts. An ack is a finish with no error. */
export type LeaseReport = { readonly receipts: readonly string[] } & (
  | {
      readonly type: 'finish';
      readonly error: string | null;
      readonly delayMs: number | null;
      readonly isFinal: boolean;
    }
  | { readonly type: 'release'; readonly delayMs: number }
  | { readonly type: 'extend'; readonly leaseMs: number }
);

export function parsePull(body: Buffer | undefined): PullRequest {
  const fields = parseSettings(schemas.pullRequestSchema, body ?? NO_FIELDS);
  return {
    max: fields.max ?? 1,
    waitMs: secondsToMs(fields.waitSeconds ?? 0),
    leaseMs: secondsToMs(fields.leaseSeconds ?? DEFAULT_LEASE_SECONDS),
    jsonAsText: fields.jsonAsText ?? false,
  };
}

export function parseAck(body: Buffer | undefined): LeaseReport {
  const { receipts } = parseSettings(schemas.ackRequestSchema, body, MAX_RECEIPTS_BODY_BYTES);
  return { type: 'finish', receipts, error: null, delayMs: null, isFinal: false };
}

export function parseNack(body: Buffer | undefined): LeaseReport {
  const fields = parseSettings(schemas.nackRequestSchema, body, MAX_RECEIPTS_BODY_BYTES);
  const { receipts, delaySeconds } = fields;
  // The cut may leave half of a character, which would not read back as it was stored.
  const error = fields.error?.slice(0, MAX_ERROR_LENGTH).replace(/\p{Cs}/gu, '') ?? '';
  return {
    type: 'finish',
    receipts,
    error: error === '' ? 'the worker reported a failure' : error,
    delayMs: isGiven(delaySeconds) ? secondsToMs(delaySeconds) : null,
    isFinal: fields.final ?? false,
  };
}

export function parseRelease(body: Buffer | undefined): LeaseReport {
  const fields = parseSettings(schemas.releaseRequestSchema, body, MAX_RECEIPTS_BODY_BYTES);
  const delayMs = secondsToMs(fields.delaySeconds ?? 0);
  return { type: 'release', receipts: fields.receipts, delayMs };
}

export function parseExtend(body: Buffer | undefined): LeaseReport {
  const fields = parseSettings(schemas.extendRequestSchema, body, MAX_RECEIPTS_BODY_BYTES);
  return { type: 'extend', receipts: fields.receipts, leaseMs: secondsToMs(fields.leaseSeconds) };
}
