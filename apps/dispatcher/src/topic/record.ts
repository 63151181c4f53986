import { formatInstant } from '@tocsin/contracts/time';
import type { Header, TopicTarget } from '@tocsin/domain';
import type { ForeignRecord } from '@tocsin/log';
import type { Attempt } from '../sender';

/** Headers that vouch for the record. The API refuses them, and this makes sure. */
const RESERVED_HEADER = /^x-(?:trigger|schedule)-/i;

/** A trigger with no payload makes a record with no value, which Kafka calls a tombstone. */
export function recordOf(
  attempt: Attempt<TopicTarget>,
  openedHeaders: readonly Header[],
): ForeignRecord {
  const { target, payload } = attempt.delivery;
  const headers = openedHeaders.filter(({ name }) => !RESERVED_HEADER.test(name));
  headers.push(
    { name: 'x-trigger-id', value: attempt.triggerId },
    { name: 'x-trigger-attempt', value: String(attempt.attempt) },
    { name: 'x-trigger-scheduled-at', value: formatInstant(attempt.scheduledAt) },
  );
  if (attempt.key !== null) headers.push({ name: 'x-trigger-key', value: attempt.key });
  const { scheduleName, traceparent } = attempt;
  if (scheduleName !== null) headers.push({ name: 'x-schedule-name', value: scheduleName });
  if (traceparent !== null && !headers.some(({ name }) => name.toLowerCase() === 'traceparent')) {
    headers.push({ name: 'traceparent', value: traceparent });
  }
  return {
    key: target.key === null ? undefined : Buffer.from(target.key),
    value: payload,
    headers: headers.map(({ name, value }) => ({ name, value: Buffer.from(value) })),
  };
}
