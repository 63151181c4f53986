import type { BinaryDecoder, BinaryEncoder } from './binary';

const MAX_BYTES = 256;

/**
 * The value that one field had last, and its bytes. Triggers that come together mostly share their
 * caller, target and retry policy. So they can share the objects too, which are never changed.
 */
export class LastValue {
  value: unknown;
  private readonly bytes = new Uint8Array(MAX_BYTES);
  /** 0 if there is no value. */
  private length = 0;

  /** Moves past the value if it comes next. No Avro value is the start of another of its type. */
  isNextIn(binary: BinaryDecoder): boolean {
    const { bytes, length } = this;
    const { position } = binary;
    for (let index = length - 1; index >= 0; index--) {
      if (binary.bytes[position + index] !== bytes[index]) return false;
    }
    binary.position += length;
    return length > 0;
  }

  /** Writes the value's bytes, if it is the last one. */
  writes(binary: BinaryEncoder, value: unknown): boolean {
    if (value !== this.value || this.length === 0) return false;
    binary.few(this.bytes, this.length);
    return true;
  }

  /** Remembers a value, whose bytes lie between two positions, and returns it. */
  keep(start: number, value: unknown, end: number, source: Buffer): unknown {
    this.length = end - start <= MAX_BYTES ? end - start : 0;
    this.value = this.length > 0 ? value : undefined;
    for (let index = 0; index < this.length; index++)
      this.bytes[index] = source[start + index] ?? 0;
    return value;
  }
}
