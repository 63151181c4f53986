import {
  assertWritable,
  type Entry,
  type KeyRange,
  type KeyValueStore,
  type ScanLimit,
  type Write,
} from '../key-value-store';

/** A store for tests and the simulator, which need no disk and no real time. */
export class MemoryStore implements KeyValueStore {
  readonly values = new Map<string, Buffer>();

  get(keys: readonly string[]): Promise<(Buffer | undefined)[]> {
    return Promise.resolve(keys.map((key) => this.values.get(key)));
  }

  write(writes: readonly Write[]): Promise<void> {
    assertWritable(writes);
    for (const { key, value } of writes) {
      if (value) this.values.set(key, value);
      else this.values.delete(key);
    }
    return Promise.resolve();
  }

  scan(range: KeyRange, limit: ScanLimit): Promise<Entry[]> {
    const entries: Entry[] = [];
    let bytes = 0;
    const sorted = this.within(range).sort((a, b) => (a.key < b.key ? -1 : 1));
    for (const entry of limit.fromEnd ? sorted.reverse() : sorted) {
      if (entries.length >= limit.count || bytes >= limit.bytes) break;
      entries.push(entry);
      bytes += entry.value.length;
    }
    return Promise.resolve(entries);
  }

  clear(range: KeyRange): Promise<void> {
    for (const { key } of this.within(range)) this.values.delete(key);
    return Promise.resolve();
  }

  reset(): Promise<void> {
    this.values.clear();
    return Promise.resolve();
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  private within({ after, before }: KeyRange): Entry[] {
    const entries: Entry[] = [];
    for (const [key, value] of this.values) {
      if (key > after && key < before) entries.push({ key, value });
    }
    return entries;
  }
}
