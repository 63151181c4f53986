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
}

/** Node runs a longer time-out at once, so a longer delay is served in pieces. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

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
};
