import type { Row } from './rows';

/**
 * Encodes a caller's text for use in a row's key. The result has no separator in it, and sorts the
 * same as UTF-16 in memory and as bytes in the store. Names of callers and topics need no encoding.
 */
const encoded = (text: string): string => Buffer.from(text).toString('base64url');

const UNUSUAL = /[^ -}]/u;

/** For the end of a key: ASCII that sorts as the text's bytes do. Most names are that already. */
function inOrder(text: string): string {
  if (!UNUSUAL.test(text)) return text;
  const escaped = (byte: number): string =>
    byte < 0x7e ? String.fromCharCode(byte) : `~${byte.toString(16)}`;
  return Array.from(Buffer.from(text), escaped).join('');
}

export function reservationKey(caller: string, key: string | null, idempotencyKey: string): string {
  const scope = key === null ? caller : `${caller}:${encoded(key)}`;
  return `reservation:${scope}:${encoded(idempotencyKey)}`;
}

export const keyHolderKey = (caller: string, key: string): string =>
  `key:${caller}:${encoded(key)}`;
export const writerKey = (writerId: string): string => `writer:${writerId}`;
export const sourceKey = (topic: string, partition: number): string =>
  `source:${topic}:${partition}`;
export const jobKey = (caller: string, jobId: string): string => `job:${caller}:${encoded(jobId)}`;
export const jobBoardKey = (caller: string): string => `jobs:${caller}`;
export const tagKey = (caller: string, tag: string): string => `tag:${caller}:${encoded(tag)}`;
export const runsKey = (caller: string, name: string): string => `runs:${caller}:${encoded(name)}`;

export const scheduleKey = (caller: string, name: string): string =>
  `schedule:${caller}:${inOrder(name)}`;
export const tombstoneKey = (caller: string, name: string): string =>
  `tombstone:${caller}:${encoded(name)}`;

export const noticeKey = (caller: string): string => `notice:${caller}`;

export function keyOf(row: Row): string {
  switch (row.type) {
    case 'Trigger':
    case 'Alias':
    case 'Rejection':
      return row.triggerId;
    case 'Reservation':
      return reservationKey(row.caller, row.key, row.idempotency.key);
    case 'KeyHolder':
      return keyHolderKey(row.caller, row.key);
    case 'Writer':
      return writerKey(row.writerId);
    case 'Source':
      return sourceKey(row.topic, row.partition);
    case 'Job':
      return jobKey(row.caller, row.jobId);
    case 'JobBoard':
      return jobBoardKey(row.caller);
    case 'TagBlock':
      return tagKey(row.caller, row.tag);
    case 'RunBlock':
      return runsKey(row.caller, row.name);
    case 'Schedule':
      return scheduleKey(row.caller, row.name);
    case 'LatestNotice':
      return noticeKey(row.caller);
    case 'Tombstone':
      return tombstoneKey(row.caller, row.name);
  }
}
