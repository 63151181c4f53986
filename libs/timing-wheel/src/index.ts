/*
 * A hierarchical timing wheel. It never reads a clock: its owner says what time it is.
 *
 * Ticks are read as numbers in base 64, and the wheel's hand is a tick. An item waits on the level
 * of the highest digit in which its tick differs from the hand, in the bucket of that digit. So
 * buckets are in time order, level by level. With base 10 and the hand at 1234:
 *
 *   tick 1237            level 0, bucket 7
 *   ticks 1251 and 1258  level 1, bucket 5
 *   tick 4000            level 3, bucket 4
 *
 * Advancing to 1255 gives out 1237. The hand then jumps to the next bucket's earliest tick, 1251,
 * which comes out, while 1258 drops to level 0, bucket 8. Empty ticks are never visited.
 *
 * Costs: `add` is O(levels), and seven levels span a century of milliseconds. An item drops at most
 * once a level, so `advance` is O(items + buckets) however far it goes. Items added behind the hand
 * are sorted when they come out. A clock that steps back past the hand costs one pass over all items.
 */

const BUCKETS_PER_LEVEL = 64;

interface Entry<T> {
  readonly tick: number;
  readonly item: T;
}

interface Bucket<T> {
  earliestTick: number;
  readonly entries: Entry<T>[];
}

export class TimingWheel<T> {
  private hand = 0;
  private count = 0;
  /** Every level's buckets, end to end. */
  private buckets: (Bucket<T> | undefined)[] = [];
  /** Items at or behind the hand. They keep their ticks, because the clock may yet step back. */
  private behind: Bucket<T> | undefined;

  constructor(
    now: number,
    private readonly tickMs = 1,
  ) {
    if (!Number.isInteger(tickMs) || tickMs < 1) {
      throw new RangeError(`Expected a tick of one or more whole milliseconds, found ${tickMs}`);
    }
    this.resetHand(Math.floor(finite(now) / tickMs));
  }

  get size(): number {
    return this.count;
  }

  add(dueAt: number, item: T): void {
    // Rounding down would let an item out up to a tick early.
    this.place({ tick: Math.ceil(finite(dueAt) / this.tickMs), item });
    this.count += 1;
  }

  /** Takes out the items whose tick has come: in order of tick, and within one, as they were added. */
  advance(now: number): T[] {
    const nowTick = Math.floor(finite(now) / this.tickMs);
    if (nowTick < this.hand) this.resetHand(nowTick);

    const due: T[] = [];
    const expire = (entries: readonly Entry<T>[], upToTick: number): void => {
      for (const entry of entries) {
        if (entry.tick <= upToTick) due.push(entry.item);
        else this.place(entry);
      }
    };

    const overdue = this.behind?.entries.sort((left, right) => left.tick - right.tick) ?? [];
    this.behind = undefined;
    expire(overdue, nowTick);

    while (true) {
      const index = this.buckets.findIndex(isPresent);
      const bucket = this.buckets[index];
      if (bucket === undefined || bucket.earliestTick > nowTick) break;
      this.buckets[index] = undefined;
      this.hand = bucket.earliestTick;
      expire(bucket.entries, this.hand);
    }
    this.count -= due.length;
    return due;
  }

  /** The first moment at which `advance` returns something. It may have passed already. */
  nextWakeAt(): number | undefined {
    const bucket = this.behind ?? this.buckets.find(isPresent);
    return bucket && bucket.earliestTick * this.tickMs;
  }

  /** Takes out every item, in no particular order. */
  drain(): T[] {
    this.count = 0;
    return this.takeEntries().map((entry) => entry.item);
  }

  private resetHand(tick: number): void {
    // A negative tick shares no leading digits with a positive one, so the hand stops at 1970.
    this.hand = Math.max(0, tick);
    for (const entry of this.takeEntries()) this.place(entry);
  }

  private takeEntries(): Entry<T>[] {
    const entries = [this.behind, ...this.buckets].flatMap((bucket) => bucket?.entries ?? []);
    this.behind = undefined;
    this.buckets = [];
    return entries;
  }

  private place(entry: Entry<T>): void {
    if (entry.tick <= this.hand) {
      this.behind = withEntry(this.behind, entry);
      return;
    }
    let level = 0;
    let tick = entry.tick;
    let hand = this.hand;
    while (dropDigit(tick) !== dropDigit(hand)) {
      tick = dropDigit(tick);
      hand = dropDigit(hand);
      level += 1;
    }
    const index = level * BUCKETS_PER_LEVEL + (tick % BUCKETS_PER_LEVEL);
    this.buckets[index] = withEntry(this.buckets[index], entry);
  }
}

/** A division, because a shift would cut the tick to 32 bits. */
function dropDigit(tick: number): number {
  return Math.floor(tick / BUCKETS_PER_LEVEL);
}

function withEntry<T>(bucket: Bucket<T> | undefined, entry: Entry<T>): Bucket<T> {
  if (bucket === undefined) return { earliestTick: entry.tick, entries: [entry] };
  bucket.earliestTick = Math.min(bucket.earliestTick, entry.tick);
  bucket.entries.push(entry);
  return bucket;
}

function isPresent(bucket: unknown): boolean {
  return bucket !== undefined;
}

function finite(time: number): number {
  if (!Number.isFinite(time)) throw new RangeError(`Expected a finite time, found ${time}`);
  return time;
}
