import { crc32c } from '@node-rs/crc32';

import type { Unreadable } from '../../foreign';
import type { RawRecords } from '../protocol';

/** Where the fields of a record batch's header are. */
const At = {
  length: 8,
  afterLength: 12,
  magic: 16,
  checksum: 17,
  attributes: 21,
  lastOffsetDelta: 23,
  firstTimestamp: 27,
  maxTimestamp: 35,
  producerId: 43,
  recordCount: 57,
  records: 61,
};
const Attribute = { codec: 0x07, appendTime: 0x08, transactional: 0x10, control: 0x20 };
const MAGIC = 2;

/** A batch of committed records, not yet expanded. */
export interface Batch {
  readonly type: 'Batch';
  readonly firstOffset: number;
  readonly lastOffset: number;
  /** The reader's position, which can lie inside the batch. */
  readonly fromOffset: number;
  readonly codec: number;
  readonly isAppendTime: boolean;
  /** The broker's time, or else the producer's that the records' own count from. */
  readonly timestamp: number;
  readonly recordCount: number;
  readonly body: Buffer;
}

export interface Fetched {
  readonly items: readonly (Batch | Unreadable)[];
  readonly nextOffset: number;
}

/** What a read-committed reader takes from one partition's part of a fetch. */
export function committedIn(fetched: RawRecords, fromOffset: number): Fetched {
  const aborts = new Aborts(fetched.aborted);
  const items: (Batch | Unreadable)[] = [];
  let nextOffset = fromOffset;
  for (let rest = fetched.batches; rest.length > At.magic;) {
    const size = At.afterLength + rest.readInt32BE(At.length);
    // A broker cuts its answer off at a size, in the middle of a batch if need be.
    if (size > rest.length) break;
    const bytes = rest.subarray(0, Math.max(size, At.magic + 1));
    rest = rest.subarray(bytes.length);

    if (!isSound(bytes)) {
      // It may have been a transaction's marker. A fetch from after it says what is aborted there.
      const entry = unreadable(bytes, rest, nextOffset, fetched.stableOffset);
      return { items: [...items, entry], nextOffset: entry.lastOffset + 1 };
    }
    const batch = batchOf(bytes, nextOffset);
    const isData = aborts.admit(bytes, batch.lastOffset);
    if (batch.lastOffset < nextOffset) continue;
    if (isData && batch.recordCount > 0) items.push(batch);
    // By the header, since compaction may have removed the last record, or all of them.
    nextOffset = batch.lastOffset + 1;
  }
  return { items, nextOffset };
}

/**
 * The broker says where each aborted transaction began, which can be before the fetch. A producer's
 * batches are aborted from there up to its next marker, whatever other producers wrote between.
 */
class Aborts {
  /** The next to begin is last. */
  private readonly ahead: RawRecords['aborted'][number][];
  private readonly aborting = new Set<bigint>();

  constructor(aborted: RawRecords['aborted']) {
    this.ahead = aborted.toSorted((one, other) => other.firstOffset - one.firstOffset);
  }

  /** Call for each batch in turn. False for a marker, and for a batch that was aborted. */
  admit(bytes: Buffer, lastOffset: number): boolean {
    const { ahead, aborting } = this;
    for (let next = ahead.at(-1); next && next.firstOffset <= lastOffset; next = ahead.at(-1)) {
      aborting.add(next.producerId);
      ahead.pop();
    }
    const attributes = bytes.readInt16BE(At.attributes);
    const producerId = bytes.readBigInt64BE(At.producerId);
    if (attributes & Attribute.control) {
      aborting.delete(producerId);
      return false;
    }
    return !(attributes & Attribute.transactional && aborting.has(producerId));
  }
}

function isSound(bytes: Buffer): boolean {
  return (
    bytes.length >= At.records &&
    bytes[At.magic] === MAGIC &&
    bytes.readUInt32BE(At.checksum) === crc32c(bytes.subarray(At.attributes))
  );
}

function batchOf(bytes: Buffer, fromOffset: number): Batch {
  const firstOffset = numberAt(bytes, 0);
  const attributes = bytes.readInt16BE(At.attributes);
  const isAppendTime = (attributes & Attribute.appendTime) !== 0;
  return {
    type: 'Batch',
    firstOffset,
    lastOffset: firstOffset + bytes.readInt32BE(At.lastOffsetDelta),
    fromOffset: Math.max(firstOffset, fromOffset),
    codec: attributes & Attribute.codec,
    isAppendTime,
    timestamp: numberAt(bytes, isAppendTime ? At.maxTimestamp : At.firstTimestamp),
    recordCount: bytes.readInt32BE(At.recordCount),
    // Copied, or one small batch would keep a whole response in memory.
    body: Buffer.from(bytes.subarray(At.records)),
  };
}

/** Its header is believed only as far as it keeps clear of the batches that follow. */
function unreadable(bytes: Buffer, rest: Buffer, offset: number, stableOffset: number): Unreadable {
  const isLegacy = bytes.readUInt8(At.magic) < MAGIC;
  // In the old formats a message, or a compressed set of them, carries its last offset.
  const delta = isLegacy || bytes.length < At.records ? 0 : bytes.readInt32BE(At.lastOffsetDelta);
  const followingOffset = rest.length >= At.length ? numberAt(rest, 0) : stableOffset;
  const last = Math.min(numberAt(bytes, 0) + delta, followingOffset - 1, stableOffset - 1);
  const place = { type: 'Unreadable', offset, lastOffset: Math.max(offset, last) } as const;
  return isLegacy
    ? {
        ...place,
        reason: 'unsupported',
        detail: 'The records are in a format from before Kafka 0.11',
      }
    : { ...place, reason: 'corrupt', detail: 'The batch does not match its checksum' };
}

function numberAt(bytes: Buffer, position: number): number {
  return Number(bytes.readBigInt64BE(position));
}
