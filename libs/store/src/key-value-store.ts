import assert from 'node:assert';

/** Sets a key, or with no value removes it. */
export interface Write {
  readonly key: string;
  readonly value: Buffer | undefined;
}

export interface Entry {
  readonly key: string;
  readonly value: Buffer;
}

/** The keys strictly between two others. */
export interface KeyRange {
  readonly after: string;
  readonly before: string;
}

export interface ScanLimit {
  readonly count: number;
  /** The scan ends with the value that reaches this total. */
  readonly bytes: number;
  /** Starts at the range's last key, and goes backwards. */
  readonly fromEnd?: boolean;
}

/**
 * An ordered local cache. A crash may lose its latest writes, but only whole and newest first.
 * No key may end in NUL. Any call may reject with `StoreDamagedError`.
 */
export interface KeyValueStore {
  get(keys: readonly string[]): Promise<(Buffer | undefined)[]>;
  /** All of the writes take effect, or none. */
  write(writes: readonly Write[]): Promise<void>;
  scan(range: KeyRange, limit: ScanLimit): Promise<Entry[]>;
  clear(range: KeyRange): Promise<void>;
  /** Starts again from nothing, even when damaged. No other call may be under way. */
  reset(): Promise<void>;
  close(): Promise<void>;
}

/** `RocksStore` keeps keys that end in NUL for itself, and its scans skip them. */
export function assertWritable(writes: readonly Write[]): void {
  for (const { key } of writes) {
    assert(key.charCodeAt(key.length - 1) !== 0, 'Expected a key that does not end in NUL');
  }
}

export class StoreDamagedError extends Error {
  override readonly name = 'StoreDamagedError';
}
