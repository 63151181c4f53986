import { crc32c } from '@node-rs/crc32';

import type { ForeignRecord } from '../foreign';
import type { RequestOf } from './protocol';

const NONE = -1;
const MAGIC = 2;
/** The most that the fields around a topic, a batch or a record take. */
const FRAMING_BYTES = { topic: 8, batch: 72, record: 12 };

/**
 * The body of a produce request, written in one pass. kafkajs makes several buffers for each record,
 * and sums the checksum a byte at a time, which together cost more than deciding a trigger does.
 */
export function encodeProduce({ timeout, topicData }: RequestOf<'Produce'>, now: number): Buffer {
  const out = new Writer(roomFor(topicData));
  out.int16(NONE); // The transactional id.
  out.int16(NONE); // acks=all.
  out.int32(timeout);
  out.int32(topicData.length);
  for (const { topic, partitions } of topicData) {
    out.int16(topic.length);
    out.text(topic);
    out.int32(partitions.length);
    for (const { partition, records } of partitions) {
      out.int32(partition);
      out.sized(() => writeBatch(out, records, now));
    }
  }
  return out.bytes.subarray(0, out.end);
}

function roomFor(topicData: RequestOf<'Produce'>['topicData']): number {
  let bytes = FRAMING_BYTES.batch;
  for (const { topic, partitions } of topicData) {
    bytes += FRAMING_BYTES.topic + topic.length;
    for (const { records } of partitions) {
      bytes += FRAMING_BYTES.batch;
      for (const record of records) bytes += FRAMING_BYTES.record + fieldBytesOf(record);
    }
  }
  return bytes;
}

function writeBatch(out: Writer, records: readonly ForeignRecord[], now: number): void {
  out.int64(0); // The base offset, which the broker sets.
  out.sized(() => {
    out.int32(0); // The leader's epoch.
    out.byte(MAGIC);
    const checksumAt = out.end;
    out.int32(0);
    out.int16(0); // No compression, and no transaction.
    out.int32(records.length - 1);
    out.int64(now);
    out.int64(now);
    out.int64(NONE); // The producer's id, its epoch and its sequence.
    out.int16(NONE);
    out.int32(NONE);
    out.int32(records.length);
    records.forEach((record, index) => writeRecord(out, record, index));
    out.bytes.writeUInt32BE(crc32c(out.bytes.subarray(checksumAt + 4, out.end)), checksumAt);
  });
}

function writeRecord(out: Writer, record: ForeignRecord, index: number): void {
  const { key, value, headers = [] } = record;
  out.varint(2 + varintBytes(index) + fieldBytesOf(record));
  out.byte(0); // The attributes, and how much later it is than its batch.
  out.byte(0);
  out.varint(index);
  out.field(key);
  out.field(value);
  out.varint(headers.length);
  for (const header of headers) {
    out.field(header.name);
    out.field(header.value);
  }
}

/** The exact size of a record's key, value and headers. */
function fieldBytesOf({ key, value, headers = [] }: ForeignRecord): number {
  let bytes = withLength(key) + withLength(value) + varintBytes(headers.length);
  for (const header of headers) bytes += withLength(header.name) + withLength(header.value);
  return bytes;
}

const zigzag = (value: number): number => (value << 1) ^ (value >> 31);
const varintBytes = (value: number): number => Math.ceil((32 - Math.clz32(zigzag(value) | 1)) / 7);

type Field = Buffer | string | null | undefined;

const lengthOf = (field: Field): number =>
  typeof field === 'string' ? Buffer.byteLength(field) : (field?.length ?? NONE);

function withLength(field: Field): number {
  const length = lengthOf(field);
  return varintBytes(length) + Math.max(0, length);
}

class Writer {
  readonly bytes: Buffer;
  end = 0;

  constructor(capacity: number) {
    this.bytes = Buffer.allocUnsafe(capacity);
  }

  byte(value: number): void {
    this.bytes[this.end++] = value;
  }

  int16(value: number): void {
    this.end = this.bytes.writeInt16BE(value, this.end);
  }

  int32(value: number): void {
    this.end = this.bytes.writeInt32BE(value, this.end);
  }

  int64(value: number): void {
    this.end = this.bytes.writeBigInt64BE(BigInt(value), this.end);
  }

  varint(value: number): void {
    let rest = zigzag(value);
    for (; rest > 0x7f; rest >>>= 7) this.byte((rest & 0x7f) | 0x80);
    this.byte(rest);
  }

  text(value: string): void {
    this.end += this.bytes.write(value, this.end);
  }

  field(value: Field): void {
    this.varint(lengthOf(value));
    if (typeof value === 'string') {
      this.text(value);
    } else if (value) {
      this.bytes.set(value, this.end);
      this.end += value.length;
    }
  }

  /** Writes something after its own size. */
  sized(write: () => void): void {
    const start = (this.end += 4);
    write();
    this.bytes.writeInt32BE(this.end - start, start - 4);
  }
}
