import type { Type } from 'avsc';
import { compile } from './schemas';

const FIRST_CAPACITY_BYTES = 2048;
const long = compile('long');
const END_OF_ARRAY = long.toBuffer(0);

/** An Avro array that is encoded as it grows, so that its exact size is always known. */
export class ItemList<Item> {
  count = 0;
  bytes = 0;
  private buffer = Buffer.allocUnsafe(FIRST_CAPACITY_BYTES);

  constructor(private readonly itemType: Type) {}

  add(item: Item): void {
    let end = this.itemType.encode(item, this.buffer, this.bytes);
    if (end < 0) {
      this.grow(-end);
      end = this.itemType.encode(item, this.buffer, this.bytes);
    }
    this.bytes = end;
    this.count++;
  }

  addEncoded(item: Buffer): void {
    if (this.bytes + item.length > this.buffer.length) this.grow(item.length);
    this.bytes += item.copy(this.buffer, this.bytes);
    this.count++;
  }

  /** Takes back what was added since it had this count and size. */
  truncate(count: number, bytes: number): void {
    this.count = count;
    this.bytes = bytes;
  }

  /** The pieces of the encoded array, in order. */
  pieces(): Buffer[] {
    if (this.count === 0) return [END_OF_ARRAY];
    return [long.toBuffer(this.count), this.buffer.subarray(0, this.bytes), END_OF_ARRAY];
  }

  private grow(missingBytes: number): void {
    const larger = Buffer.allocUnsafe(this.buffer.length * 4 + missingBytes);
    this.buffer.copy(larger, 0, 0, this.bytes);
    this.buffer = larger;
  }
}
