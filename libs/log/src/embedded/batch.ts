/*
 * The body of a segment's block: every record of one group commit.
 *
 *   first offset (u64) | appended at (i64) | record count (u32) | records
 *   record  key length (i32, -1 for none) | value length (u32) | key | value
 */
import type { LogRecord, NewRecord } from '../log';

export const BATCH_HEADER_BYTES = 20;
const RECORD_HEADER_BYTES = 8;
const NO_KEY = -1;

export function payloadBytes(records: readonly NewRecord[]): number {
  return records.reduce((sum, { key, value }) => sum + (key?.length ?? 0) + value.length, 0);
}

export function storedBytes(records: readonly NewRecord[]): number {
  return payloadBytes(records) + records.length * RECORD_HEADER_BYTES;
}

export function encodeBatch(
  firstOffset: number,
  appendedAt: number,
  records: readonly NewRecord[],
): Buffer {
  // Not from Node's pool: a small batch kept in memory would pin a whole slab.
  const body = Buffer.allocUnsafeSlow(BATCH_HEADER_BYTES + storedBytes(records));
  let at = body.writeBigUInt64BE(BigInt(firstOffset));
  at = body.writeBigInt64BE(BigInt(appendedAt), at);
  at = body.writeUInt32BE(records.length, at);
  for (const { key, value } of records) {
    at = body.writeInt32BE(key?.length ?? NO_KEY, at);
    at = body.writeUInt32BE(value.length, at);
    at += key?.copy(body, at) ?? 0;
    at += value.copy(body, at);
  }
  return body;
}

export function firstOffsetOf(body: Buffer): number {
  return Number(body.readBigUInt64BE(0));
}

export function endOffsetOf(body: Buffer): number {
  return firstOffsetOf(body) + body.readUInt32BE(16);
}

/** The batch's records from an offset on. Their keys and values are views of the body. */
export function decodeBatch(body: Buffer, fromOffset: number): LogRecord[] {
  const appendedAt = Number(body.readBigInt64BE(8));
  const records: LogRecord[] = [];
  for (let at = BATCH_HEADER_BYTES, offset = firstOffsetOf(body); at < body.length; offset++) {
    const keyBytes = body.readInt32BE(at);
    const keyAt = at + RECORD_HEADER_BYTES;
    const valueAt = keyAt + Math.max(0, keyBytes);
    at = valueAt + body.readUInt32BE(at + 4);
    if (offset < fromOffset) continue;
    const record = { offset, appendedAt, value: body.subarray(valueAt, at) };
    records.push(keyBytes === NO_KEY ? record : { ...record, key: body.subarray(keyAt, valueAt) });
  }
  return records;
}
