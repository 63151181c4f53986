import type { Clock, Timer } from '../clock';
import { TimerHeap } from './timer-heap';

/** More timers than this at one instant is a loop that would spin a real process. */
const MAX_TIMERS_PER_INSTANT = 1_000_000;

/** Virtual time: nothing happens until a test advances it, and then always in the same order. */
export class ManualClock implements Clock {
  private readonly timers = new TimerHeap();
  private elapsedMs = 0;
  private advancing = false;

  /**
   * @param settle Calls back once what a timer set off has run. Node empties the promise and
   * next-tick queues, however deep they run, before an immediate.
   */
  constructor(
    private startAt = Date.UTC(2027, 0, 1),
    private readonly settle: (then: () => void) => void = (then) => setImmediate(then),
  ) {}

  /** Timers that have neither run nor been cancelled. */
  get pendingTimers(): number {
    return this.timers.size;
  }

  now(): number {
    return Math.floor(this.startAt + this.elapsedMs);
  }

  monotonic(): number {
    return this.elapsedMs;
  }

  after(delayMs: number, callback: () => void): Timer {
    const waitMs = delayMs > 0 ? Math.ceil(delayMs) : 0;
    const timer = this.timers.add(this.elapsedMs + waitMs, callback);
    return { cancel: () => this.timers.remove(timer) };
  }

  /** Moves the wall clock alone, either way. Timers keep their delays, as real ones do. */
  step(byMs: number): void {
    this.startAt += byMs;
  }

  /**
   * Lets time pass, running each timer that comes due, those set on the way included. Promise
   * continuations settle before the first and after each. It does not wait for real I/O.
   */
  async advance(byMs: number): Promise<void> {
    if (!Number.isFinite(byMs) || byMs < 0) {
      throw new RangeError(`Expected to advance by a finite time of 0 or more, found ${byMs}`);
    }
    if (this.advancing) throw new Error('Expected one advance at a time, found one under way');
    this.advancing = true;
    try {
      await this.runTimersUntil(this.elapsedMs + byMs);
    } finally {
      this.advancing = false;
    }
  }

  private async runTimersUntil(endMs: number): Promise<void> {
    let timersThisInstant = 0;
    while (true) {
      await new Promise<void>(this.settle);
      const timer = this.timers.first;
      if (timer === undefined || timer.dueAt > endMs) break;

      timersThisInstant = timer.dueAt === this.elapsedMs ? timersThisInstant + 1 : 1;
      if (timersThisInstant > MAX_TIMERS_PER_INSTANT) {
        throw new Error(
          `Expected time to pass, found over ${MAX_TIMERS_PER_INSTANT} timers at ${this.now()}`,
        );
      }
      this.timers.remove(timer);
      this.elapsedMs = timer.dueAt;
      timer.callback();
    }
    this.elapsedMs = endMs;
  }
}
