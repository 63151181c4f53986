import { closest, distance } from 'fastest-levenshtein';
import { instantOf } from '../terminal/times';
import { type CellOptions, flag, jsonText, number, object } from './cells';
import { numbers, words } from './list-cells';
import type { ReadOptions } from './row';

type Reader = (cell: string, options: ReadOptions & CellOptions) => unknown;

/** The field that a column fills, and how its cells are read. */
export interface Column {
  readonly path: readonly [string] | readonly [string, string];
  readonly read: Reader;
}

/** A name that is more edits than this from a known one is not taken for a slip of it. */
const MAX_SLIP_EDITS = 2;

const text: Reader = (cell) => cell;

const READERS: Readonly<Record<string, Reader>> = {
  callbackUrl: text,
  'kafka.topic': text,
  'kafka.key': text,
  'kafka.keyBase64': text,
  'kafka.partition': number,
  'kafka.partitioner': (cell) => cell.toLowerCase(),
  'kafka.headers': object,
  'sqs.queueUrl': text,
  'sqs.groupId': text,
  'sqs.attributes': object,
  pull: flag,
  credential: text,
  fireAt: instantOf,
  delaySeconds: number,
  payload: jsonText,
  payloadText: text,
  payloadBase64: text,
  method: (cell) => cell.toUpperCase(),
  headers: object,
  bodyFormat: (cell) => cell.toLowerCase(),
  timeoutSeconds: number,
  expiresAfterSeconds: number,
  jitterSeconds: number,
  queue: text,
  priority: number,
  precise: flag,
  key: text,
  tags: words,
  idempotencyKey: text,
  region: text,
  'retry.maxAttempts': number,
  'retry.backoffSeconds': numbers,
  'retry.jitter': number,
};

/** `Fire At`, `fire_at` and `fireAt` are one name. */
export const bare = (name: string): string => name.toLowerCase().replace(/[\s"_.-]/g, '');

const FIELD_BY_NAME = new Map([
  ...Object.keys(READERS).map((field) => [bare(field), field] as const),
  ['url', 'callbackUrl'],
  ['topic', 'kafka.topic'],
  ['partition', 'kafka.partition'],
  ['partitioner', 'kafka.partitioner'],
  ['queueurl', 'sqs.queueUrl'],
  ['tag', 'tags'],
  ['maxattempts', 'retry.maxAttempts'],
]);

const fieldOf = (name: string): string => FIELD_BY_NAME.get(bare(name)) ?? '';

export const namesATarget = (name: string): boolean =>
  ['callbackUrl', 'kafka.topic', 'sqs.queueUrl', 'pull'].includes(fieldOf(name));

export const namesATime = (name: string): boolean =>
  ['fireAt', 'delaySeconds'].includes(fieldOf(name));

/** Equal for all spellings of a column's name. */
export const identityOfName = (name: string): string => fieldOf(name) || bare(name);

export function columnOf(name: string): Column | undefined {
  const [, group, member] = /^(payload|headers)\.(.+)$/i.exec(name) ?? [];
  if (group && member) return { path: [group.toLowerCase(), member], read: text };
  const field = fieldOf(name);
  const read = READERS[field];
  return read && { path: field.split('.') as [string], read };
}

/** The field that an unknown name is probably a slip or a short form of. */
export function fieldNear(name: string): string | undefined {
  const [given, known] = [bare(name), [...FIELD_BY_NAME.keys()]];
  const nearest = closest(given, known);
  const isSlip = distance(given, nearest) <= Math.min(MAX_SLIP_EDITS, given.length / 3);
  const longer = known.find(
    (each) => given.length > 3 && (each.startsWith(given) || each.endsWith(given)),
  );
  return FIELD_BY_NAME.get(isSlip ? nearest : (longer ?? ''));
}
