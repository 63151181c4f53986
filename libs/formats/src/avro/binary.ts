const FIRST_CAPACITY_BYTES = 2048;
const NO_BYTES = Buffer.alloc(0);
/** Up to this length, a loop over a string is quicker than a call into Node. */
const SHORT_TEXT = 48;
const SMALL_LONG = 2 ** 30;

/** Writes Avro's primitive values to a buffer that grows. */
export class BinaryEncoder {
  bytes: Buffer;
  end = 0;

  constructor(capacity = FIRST_CAPACITY_BYTES) {
    this.bytes = Buffer.allocUnsafe(capacity);
  }

  long(value: number): void {
    if (!Number.isSafeInteger(value)) throw new TypeError(`Expected an integer, found ${value}`);
    this.makeRoom(10);
    const { bytes } = this;
    let { end } = this;
    const magnitude = value < 0 ? -value - 1 : value;
    let rest;
    if (magnitude < SMALL_LONG) {
      rest = (value << 1) ^ (value >> 31);
    } else {
      // The first four bytes hold the sign and 27 bits, and what is left of 53 fits in an int.
      rest = Math.floor(magnitude / 2 ** 27);
      let low = ((magnitude - rest * 2 ** 27) << 1) | Number(value < 0);
      for (let count = 0; count < 4; count++, low >>>= 7) bytes[end++] = (low & 0x7f) | 0x80;
    }
    for (; rest > 0x7f; rest >>>= 7) bytes[end++] = (rest & 0x7f) | 0x80;
    bytes[end++] = rest;
    this.end = end;
  }

  boolean(value: boolean): void {
    if (typeof value !== 'boolean')
      throw new TypeError(`Expected a boolean, found ${typeof value}`);
    this.long(value ? -1 : 0);
  }

  double(value: number): void {
    this.makeRoom(8);
    this.end = this.bytes.writeDoubleLE(value, this.end);
  }

  string(value: string): void {
    if (value.length <= SHORT_TEXT && this.ascii(value)) return;
    const length = Buffer.byteLength(value);
    this.long(length);
    this.makeRoom(length);
    this.end += this.bytes.write(value, this.end);
  }

  buffer(value: Buffer): void {
    this.long(value.length);
    this.raw(value);
  }

  raw(value: Buffer): void {
    this.makeRoom(value.length);
    this.bytes.set(value, this.end);
    this.end += value.length;
  }

  /** The first bytes of an array. For a few, a loop is quicker than a view of them. */
  few(source: Uint8Array, length: number): void {
    this.makeRoom(length);
    const { bytes, end } = this;
    for (let index = 0; index < length; index++) bytes[end + index] = source[index] ?? 0;
    this.end = end + length;
  }

  /** False, with nothing written, if the text is not all ASCII. Its length takes one byte. */
  private ascii(value: string): boolean {
    const { length } = value;
    this.makeRoom(length + 1);
    const { bytes, end } = this;
    let all = 0;
    for (let index = 0; index < length; index++) {
      all |= bytes[end + 1 + index] = value.charCodeAt(index);
    }
    if (all > 0x7f) return false;
    bytes[end] = length << 1;
    this.end = end + 1 + length;
    return true;
  }

  private makeRoom(count: number): void {
    if (this.end + count <= this.bytes.length) return;
    const larger = Buffer.allocUnsafe(4 * this.end + count);
    this.bytes.copy(larger, 0, 0, this.end);
    this.bytes = larger;
  }
}

/** Reads Avro's primitive values. It throws sooner than pass the end of its bytes. */
export class BinaryDecoder {
  constructor(
    readonly bytes: Buffer,
    public position = 0,
  ) {}

  long(): number {
    let byte = this.byte();
    const isNegative = byte & 1;
    let magnitude = (byte & 0x7f) >> 1;
    for (let scale = 64; byte > 0x7f; scale *= 128) {
      byte = this.byte();
      magnitude += (byte & 0x7f) * scale;
    }
    if (!Number.isSafeInteger(magnitude)) throw new RangeError('An Avro number is too large');
    return isNegative ? -magnitude - 1 : magnitude;
  }

  boolean(): boolean {
    return this.byte() !== 0;
  }

  double(): number {
    return this.bytes.readDoubleLE(this.pass(8));
  }

  string(): string {
    const start = this.pass(this.long());
    return this.bytes.toString(undefined, start, this.position);
  }

  /** A copy, so that a payload does not keep its whole frame in memory. */
  buffer(): Buffer {
    const length = this.long();
    if (length === 0) return NO_BYTES;
    const start = this.pass(length);
    const copy = Buffer.allocUnsafe(length);
    this.bytes.copy(copy, 0, start, this.position);
    return copy;
  }

  /** How many items the next block of an array has. */
  blockLength(): number {
    const count = this.long();
    if (count < 0) this.long();
    return Math.abs(count);
  }

  expectEnd(): void {
    if (this.position < this.bytes.length) throw new RangeError('An Avro value has bytes after it');
  }

  private byte(): number {
    const byte = this.bytes[this.position++];
    if (byte === undefined) throw new RangeError('An Avro value is cut short');
    return byte;
  }

  /** Moves past some bytes, and returns where they start. */
  pass(count: number): number {
    const start = this.position;
    this.position += count;
    if (count >= 0 && this.position <= this.bytes.length) return start;
    throw new RangeError('An Avro value is cut short');
  }
}
