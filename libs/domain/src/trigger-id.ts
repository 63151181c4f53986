import { hash } from 'node:crypto';
import type { Registration, TriggerRef } from './trigger';

/**
 * An id is `trg_` and 28 characters of Crockford's base 32, in lower case:
 *
 *     trg_ 01m3x9k2qa 7f 5hw0c8zr4tn6vb2e
 *          time       shard  80 random bits
 *
 * Ids sort by time, and any process can find an id's partition from its shard alone.
 */
export const SHARD_COUNT = 1024;
export const ID_ENTROPY_BYTES = 10;

const DIGITS = '0123456789abcdefghjkmnpqrstvwxyz';
export const ID_PREFIX = 'trg_';
const SHARD_START = ID_PREFIX.length + 10;
const ENTROPY_START = SHARD_START + 2;
const ID_LENGTH = ENTROPY_START + 16;
const ID_PATTERN = new RegExp(`^${ID_PREFIX}[${DIGITS}]{${ID_LENGTH - ID_PREFIX.length}}$`);

export function newTriggerId(now: number, shard: number, entropy: Buffer): string {
  const id = Buffer.allocUnsafe(ID_LENGTH);
  id.write(ID_PREFIX, 'latin1');
  writeDigits(id, ID_PREFIX.length, SHARD_START, now);
  writeDigits(id, SHARD_START, ENTROPY_START, shard);
  writeDigits(id, ENTROPY_START, ENTROPY_START + 8, entropy.readUIntBE(0, 5));
  writeDigits(id, ENTROPY_START + 8, ID_LENGTH, entropy.readUIntBE(5, 5));
  return id.toString('latin1');
}

/** A new id in the same shard as another. */
export function idBeside(triggerId: string, now: number, entropy: Buffer): string {
  return newTriggerId(now, shardIn(triggerId), entropy);
}

function writeDigits(id: Buffer, start: number, end: number, value: number): void {
  for (let at = end - 1, rest = value; at >= start; at--, rest = Math.floor(rest / 32)) {
    id[at] = DIGITS.charCodeAt(rest & 31);
  }
}

export function isTriggerId(text: string): boolean {
  return ID_PATTERN.test(text);
}

/** The shard that a caller's key always falls in, so that one owner sees every use of it. */
export function shardOfKey(caller: string, key: string): number {
  return parseInt(hash('sha256', `${caller}:${key}`).slice(0, 4), 16) % SHARD_COUNT;
}

/** The shard that a new trigger must take, or undefined if any will do. */
export function shardOf({ caller, key, idempotency }: Registration): number | undefined {
  const name = key ?? idempotency?.key;
  return name === undefined ? undefined : shardOfKey(caller, name);
}

export function partitionOfRef(caller: string, ref: TriggerRef, partitions: number): number {
  if (ref.type === 'ById') return partitionOf(ref.triggerId, partitions);
  return shardOfKey(caller, ref.key) % partitions;
}

export function partitionOf(triggerId: string, partitions: number): number {
  return shardIn(triggerId) % partitions;
}

function shardIn(triggerId: string): number {
  const high = DIGITS.indexOf(triggerId.charAt(SHARD_START));
  const low = DIGITS.indexOf(triggerId.charAt(SHARD_START + 1));
  return high * 32 + low;
}

export function partitionOfSchedule(caller: string, name: string, partitions: number): number {
  return shardOfKey(caller, name) % partitions;
}

/** The partition whose owner gives out a queue's permits. */
export function homeOfQueue(caller: string, queue: string, partitions: number): number {
  return shardOfKey(caller, queue) % partitions;
}
