export interface Timer {
  cancel(): void;
}

/** Every reading of time and every wait goes through a clock, so that the simulator can own both. */
export interface Clock {
  /** Whole milliseconds since 1970. It can step in either direction. */
  now(): number;
  /** Milliseconds since an arbitrary start. It never steps. */
  monotonic(): number;
  /** Calls back once. A delay of 0 means "after the I/O that is ready now". */
  after(delayMs: number, callback: () => void): Timer;
  /** Calls back as `now` reaches a near moment, at a cost in CPU. A simulated timer is exact already. */
  exactlyAt?(moment: number, callback: () => void): void;
}

/** Node runs a longer time-out at once, so a longer delay is served in pieces. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** Node's timers can be a millisecond off either way, so the last of a wait is spent polling. */
const POLLED_MS = 2;

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  after(delayMs, callback) {
    if (delayMs <= 0) {
      const immediate = setImmediate(callback);
      return { cancel: () => clearImmediate(immediate) };
    }
    let timeout: NodeJS.Timeout;
    const wait = (leftMs: number): void => {
      timeout =
        leftMs > MAX_TIMEOUT_MS
          ? setTimeout(wait, MAX_TIMEOUT_MS, leftMs - MAX_TIMEOUT_MS)
          : setTimeout(callback, Math.ceil(leftMs));
    };
    wait(delayMs);
    return { cancel: () => clearTimeout(timeout) };
  },
  exactlyAt(moment, callback) {
    const look = (): void => {
      const leftMs = moment - Date.now();
      if (leftMs <= 0) callback();
      else systemClock.after(leftMs - POLLED_MS, look);
    };
    look();
  },
};
