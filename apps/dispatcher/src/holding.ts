import type { Clock } from '@tocsin/system';

/** Waking up costs more than a request does, so what need not be exact leaves on a beat. */
const BEAT_MS = 4;

/** Holds what has come before its time. All that waits for one instant shares a timer. */
export class Holding<Item> {
  private readonly held = new Map<number, Item[]>();

  /** @param release Called for each item, which may be early again if the clock has stepped back. */
  constructor(
    private readonly clock: Clock,
    private readonly isExact: boolean,
    private readonly release: (item: Item) => void,
  ) {}

  hold(moment: number, item: Item): void {
    const until = this.isExact ? moment : Math.ceil(moment / BEAT_MS) * BEAT_MS;
    const others = this.held.get(until);
    if (others) {
      others.push(item);
      return;
    }
    const items = [item];
    this.held.set(until, items);
    const releaseAll = (): void => {
      this.held.delete(until);
      for (const each of items) this.release(each);
    };
    if (this.isExact && this.clock.exactlyAt) this.clock.exactlyAt(until, releaseAll);
    else this.clock.after(until - this.clock.now(), releaseAll);
  }
}
