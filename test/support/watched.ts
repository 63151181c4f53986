import { deferred, systemClock, within } from '@tocsin/system';

/** A growing list that a test can wait on, instead of sleeping. */
export class Watched<Item> {
  readonly items: Item[] = [];
  private readonly watchers = new Set<(item: Item) => void>();

  push(item: Item): void {
    this.items.push(item);
    for (const watcher of this.watchers) watcher(item);
  }

  /** The first item, past or future, that passes the test. Each item is tested once, in order. */
  async find(test: (item: Item) => boolean, what = 'an item', limitMs = 55_000): Promise<Item> {
    const past = this.items.find(test);
    if (past !== undefined) return past;

    const match = deferred<Item>();
    const watcher = (item: Item): void => {
      if (!test(item)) return;
      this.watchers.delete(watcher);
      match.resolve(item);
    };
    this.watchers.add(watcher);
    const found = await within(systemClock, limitMs, match.promise);
    this.watchers.delete(watcher);
    if (found === undefined) throw new Error(`Expected ${what} within ${limitMs} ms`);
    return found;
  }
}
