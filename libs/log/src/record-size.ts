import { TopicRefusedError } from './errors';
import type { ForeignRecord } from './foreign';
import { MAX_APPEND_BYTES } from './log';

/** The most that Kafka's framing adds to a header. */
const HEADER_OVERHEAD_BYTES = 6;

/** The size of the records, if they can be appended together. */
export function checkForeignAppend(records: readonly ForeignRecord[]): number {
  if (records.length === 0) throw new RangeError('Expected a record to append, found none');
  let bytes = 0;
  for (const { key, value, headers = [] } of records) {
    bytes += (key?.length ?? 0) + (value?.length ?? 0);
    for (const header of headers) {
      bytes +=
        Buffer.byteLength(header.name) +
        Buffer.byteLength(header.value ?? '') +
        HEADER_OVERHEAD_BYTES;
    }
  }
  if (bytes <= MAX_APPEND_BYTES) return bytes;
  const message = `Expected at most ${MAX_APPEND_BYTES} bytes to append, found ${bytes}`;
  throw new TopicRefusedError('too_large', message);
}
