import { isUtf8 } from 'node:buffer';
import { refusal } from './problem';
import { idempotencyKeySchema } from './request.schemas';

export const IDEMPOTENCY_KEY_HEADER = 'Idempotency-Key';

/** A string of RFC 8941, which is how the IETF's draft spells the key. */
const QUOTED = /^"((?:[^"\\]|\\["\\])*)"$/;

export function parseIdempotencyKey(header: string): string {
  // Node reads headers as Latin-1. A key must equal the same key sent in a batch, as UTF-8.
  const bytes = Buffer.from(header, 'latin1');
  const text = isUtf8(bytes) ? bytes.toString() : header;
  const key = QUOTED.exec(text)?.[1]?.replace(/\\(.)/g, '$1') ?? text;
  const fault = idempotencyKeySchema.safeParse(key).error?.issues[0];
  if (fault === undefined) return key;
  const detail = `${IDEMPOTENCY_KEY_HEADER} ${fault.message}`;
  throw refusal('invalid_field', detail, IDEMPOTENCY_KEY_HEADER);
}
