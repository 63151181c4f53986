import type { LogRecord } from '../log';
import { decodeBatch, firstOffsetOf } from './batch';

/** Roughly what a buffer costs beyond its bytes, so that tiny batches are bounded too. */
const BATCH_OVERHEAD_BYTES = 256;

/** A partition's newest batches, so that a reader who keeps up never touches the disk. */
export class Tail {
  private readonly batches: Buffer[] = [];
  private bytes = 0;

  constructor(private readonly maxBytes: number) {}

  add(batch: Buffer): void {
    this.batches.push(batch);
    this.bytes += batch.length + BATCH_OVERHEAD_BYTES;
    while (this.bytes > this.maxBytes) {
      this.bytes -= (this.batches.shift()?.length ?? 0) + BATCH_OVERHEAD_BYTES;
    }
  }

  /** Every record from the offset on, or undefined if the tail does not reach back that far. */
  read(fromOffset: number): LogRecord[] | undefined {
    const index = this.batches.findLastIndex((batch) => firstOffsetOf(batch) <= fromOffset);
    if (index < 0) return undefined;
    return this.batches.slice(index).flatMap((batch) => decodeBatch(batch, fromOffset));
  }
}
