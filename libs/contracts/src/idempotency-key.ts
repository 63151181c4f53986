import { isUtf8 } from 'node:buffer';
import { idempotencyKeySchema } from './field.schemas';
import { validateValue } from './validation';

export const IDEMPOTENCY_KEY_HEADER = 'Idempotency-Key';

/** A string of RFC 8941, which is how the IETF's draft spells the key. */
const QUOTED = /^"((?:[^"\\]|\\["\\])*)"$/;

export function parseIdempotencyKey(header: string): string {
  // Node reads headers as Latin-1. A key must equal the same key sent in a batch, as UTF-8.
  const bytes = Buffer.from(header, 'latin1');
  const text = isUtf8(bytes) ? bytes.toString() : header;
  const key = QUOTED.exec(text)?.[1]?.replace(/\\(.)/g, '$1') ?? text;
  return validateValue(idempotencyKeySchema, key, IDEMPOTENCY_KEY_HEADER);
}
