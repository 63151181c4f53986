export interface QueuedTimer {
  readonly dueAt: number;
  readonly sequence: number;
  readonly callback: () => void;
  /** Its place in the heap, so that a cancelled timer leaves at once instead of piling up. */
  index: number;
}

/** A binary heap of timers, ordered by time and then by creation. */
export class TimerHeap {
  private readonly timers: QueuedTimer[] = [];
  private created = 0;

  get size(): number {
    return this.timers.length;
  }

  get first(): QueuedTimer | undefined {
    return this.timers[0];
  }

  add(dueAt: number, callback: () => void): QueuedTimer {
    const timer = { dueAt, sequence: this.created++, callback, index: this.timers.length };
    this.timers.push(timer);
    this.raise(timer);
    return timer;
  }

  /** Does nothing if the timer has left already. */
  remove(timer: QueuedTimer): void {
    if (this.timers[timer.index] !== timer) return;
    const last = this.timers.pop();
    if (last === undefined || last === timer) return;
    last.index = timer.index;
    this.timers[last.index] = last;
    this.raise(last);
    this.sink(last);
  }

  private raise(timer: QueuedTimer): void {
    while (timer.index > 0) {
      const parent = this.timers[(timer.index - 1) >> 1];
      if (parent === undefined || precedes(parent, timer)) return;
      this.swap(parent, timer);
    }
  }

  private sink(timer: QueuedTimer): void {
    while (true) {
      const left = this.timers[timer.index * 2 + 1];
      const right = this.timers[timer.index * 2 + 2];
      const child = left && right && precedes(right, left) ? right : left;
      if (child === undefined || precedes(timer, child)) return;
      this.swap(child, timer);
    }
  }

  private swap(one: QueuedTimer, other: QueuedTimer): void {
    const { index } = one;
    one.index = other.index;
    other.index = index;
    this.timers[one.index] = one;
    this.timers[other.index] = other;
  }
}

function precedes(one: QueuedTimer, other: QueuedTimer): boolean {
  return one.dueAt === other.dueAt ? one.sequence < other.sequence : one.dueAt < other.dueAt;
}
