import { formatInstant } from '@tocsin/contracts/time';
import type { RecordHeader, TopicTarget } from '@tocsin/domain';
import type { ForeignRecord } from '@tocsin/log';
import type { Attempt } from '../sender';

/** Headers that vouch for the record. The API drops copies of them, and this makes sure. */
const RESERVED_HEADER = /^x-(?:trigger|schedule)-/i;

/** A trigger with no payload makes a record with no value, which Kafka calls a tombstone. */
export function recordOf(
  attempt: Attempt<TopicTarget>,
  openedHeaders: readonly RecordHeader[],
): ForeignRecord {
  const { target, payload } = attempt.delivery;
  const headers = openedHeaders
    .filter(({ name }) => !RESERVED_HEADER.test(name))
    .map(({ name, value, isBinary }) => ({
      name,
      value: isBinary && value !== null ? Buffer.from(value, 'base64') : value,
    }));
  const add = (name: string, value: string | null): void => {
    if (value !== null) headers.push({ name, value });
  };
  add('x-trigger-id', attempt.triggerId);
  add('x-trigger-attempt', String(attempt.attempt));
  add('x-trigger-scheduled-at', formatInstant(attempt.scheduledAt));
  add('x-trigger-key', attempt.key);
  add('x-schedule-name', attempt.scheduleName);
  const has = (wanted: string): boolean =>
    openedHeaders.some(({ name }) => name.toLowerCase() === wanted);
  // Our tracestate belongs to our traceparent, so it is never sent beside another.
  if (!has('traceparent')) {
    add('traceparent', attempt.traceparent);
    if (!has('tracestate')) add('tracestate', attempt.tracestate);
  }
  return {
    key: target.key === null ? undefined : Buffer.from(target.key),
    value: payload,
    headers,
  };
}
