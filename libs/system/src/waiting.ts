import assert from 'node:assert';
import type { Clock } from './clock';

/** Resolves after the delay, or as soon as the signal aborts. It never rejects. */
export function sleep(clock: Clock, delayMs: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const wake = (): void => {
      timer.cancel();
      signal?.removeEventListener('abort', wake);
      resolve();
    };
    const timer = clock.after(delayMs, wake);
    signal?.addEventListener('abort', wake);
  });
}

/** The time to the next multiple of a period. Loops that wake together can share a request. */
export function msToNextTick(clock: Clock, periodMs: number): number {
  return periodMs && periodMs - (clock.monotonic() % periodMs);
}

export function sleepToNextTick(
  clock: Clock,
  periodMs: number,
  signal?: AbortSignal,
): Promise<void> {
  return sleep(clock, msToNextTick(clock, periodMs), signal);
}

/** The promise's outcome, or undefined if it has none in time. The work itself goes on. */
export async function within<T>(
  clock: Clock,
  limitMs: number,
  work: Promise<T>,
): Promise<T | undefined> {
  const late = deferred<undefined>();
  const timer = clock.after(limitMs, () => late.resolve(undefined));
  try {
    return await Promise.race([work, late.promise]);
  } finally {
    timer.cancel();
  }
}

export interface Deferred<T> {
  readonly promise: Promise<T>;
  readonly resolve: (value: T) => void;
  readonly reject: (error: unknown) => void;
}

export function deferred<T = void>(): Deferred<T> {
  let resolve!: (value: T) => void;
  let reject!: (error: unknown) => void;
  const promise = new Promise<T>((onValue, onError) => {
    resolve = onValue;
    reject = onError;
  });
  return { promise, resolve, reject };
}

/** Wakes one loop. A notification that comes while the loop is busy is kept for its next wait. */
export class Notifier {
  private isNotified = false;
  private wake: (() => void) | undefined;

  readonly notify = (): void => {
    this.isNotified = true;
    this.wake?.();
  };

  /** Resolves at the next notification, or after `limitMs`. */
  async wait(clock: Clock, limitMs = Infinity): Promise<void> {
    if (!this.isNotified) {
      const timer = limitMs === Infinity ? undefined : clock.after(limitMs, this.notify);
      await new Promise<void>((resolve) => (this.wake = resolve));
      timer?.cancel();
      this.wake = undefined;
    }
    this.isNotified = false;
  }
}

/** The wait before the next try: it doubles with each failure, up to a ceiling. */
export function backoffMs(failures: number, firstMs = 25, ceilingMs = 1000): number {
  return Math.min(ceilingMs, firstMs * 2 ** Math.min(failures, 30));
}

/** Wraps a function that must not be called while its last call is under way, and asserts that. */
export function withoutOverlap<Args extends unknown[], Result>(
  what: string,
  call: (...args: Args) => Promise<Result>,
): (...args: Args) => Promise<Result> {
  const message = `Expected one ${what} at a time, but the last has not ended`;
  let isUnderWay = false;
  const end = (): void => void (isUnderWay = false);
  return (...args) => {
    assert(!isUnderWay, message);
    const result = call(...args);
    isUnderWay = true;
    result.then(end, end);
    return result;
  };
}

/** Runs pieces of work in the order given, each after the last has settled. */
export class OneAtATime {
  private last: Promise<unknown> = Promise.resolve();

  run<Result>(work: () => Promise<Result>): Promise<Result> {
    const turn = this.last.then(work);
    this.last = turn.catch(() => undefined);
    return turn;
  }
}

/** Shares out a number of steps for each turn of the event loop, so that I/O and timers get in between. */
export class StepsPerTurn {
  private taken = 0;
  private nextTurn: Promise<void> | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly limit: number,
  ) {}

  /** Those who had to wait go on in the order in which they came. */
  async take(): Promise<void> {
    while (this.taken >= this.limit) {
      await (this.nextTurn ??= sleep(this.clock, 0).then(() => {
        [this.taken, this.nextTurn] = [0, undefined];
      }));
    }
    this.taken++;
  }
}
