const MAX_LISTS = 10_000;

/**
 * Where lists begin. RocksDB steps over a deleted key until it compacts, and the front of a list of
 * pending triggers is all deleted keys, so a scan from a list's very start can be a long one.
 */
export class Floors {
  /** The list has no key up to this one. */
  private readonly floors = new Map<string, string>();

  of(list: string): string {
    return this.floors.get(list) ?? list;
  }

  /** Hears which key a scan from the floor found first, or where it ended if it found none. */
  raise(list: string, firstKey: string): void {
    if (this.floors.size >= MAX_LISTS) this.floors.clear();
    this.floors.set(list, justBefore(firstKey));
  }

  noteWrite(list: string, key: string): void {
    const floor = this.floors.get(list);
    if (floor !== undefined && key <= floor) this.floors.set(list, justBefore(key));
  }
}

const justBefore = (key: string): string => key.slice(0, -1);
