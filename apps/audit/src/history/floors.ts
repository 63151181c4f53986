const MAX_LISTS = 10_000;

/**
 * Remembers each list's first position, so that a scan can start there. RocksDB steps over
 * deleted keys until it compacts, and a list of pending triggers starts with a long run of them.
 */
export class Floors {
  /** The list has no position up to this one. */
  private readonly floors = new Map<string, string>();

  of(list: string): string {
    return this.floors.get(list) ?? '';
  }

  /** Moves a floor up to the first position that a scan found, or to where it ended if it found none. */
  raise(list: string, first: string): void {
    if (this.floors.size >= MAX_LISTS) this.floors.clear();
    this.floors.set(list, justBefore(first));
  }

  noteWrite(list: string, position: string): void {
    const floor = this.floors.get(list);
    if (floor !== undefined && position <= floor) this.floors.set(list, justBefore(position));
  }
}

const justBefore = (position: string): string => position.slice(0, -1);
