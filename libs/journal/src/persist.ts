import { LogUnavailableError, OffsetOutOfRangeError } from '@tocsin/log';
import { backoffMs, type Clock, sleep } from '@tocsin/system';

/**
 * Repeats a call to the log for as long as the log is unavailable.
 *
 * @throws The signal's reason once it aborts, and any other error at once.
 */
export async function persist<T>(
  clock: Clock,
  signal: AbortSignal,
  call: () => Promise<T>,
): Promise<T> {
  for (let failures = 0; ; failures++) {
    signal.throwIfAborted();
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof LogUnavailableError)) throw error;
    }
    await sleep(clock, backoffMs(failures), signal);
  }
}

/** Tries once, and gives undefined if the log is unavailable. */
export async function ifAvailable<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof LogUnavailableError) return undefined;
    throw error;
  }
}

/** Whether a read that failed so may work when begun again, from wherever the log then starts. */
export function isPassingLogError(error: unknown): boolean {
  return error instanceof LogUnavailableError || error instanceof OffsetOutOfRangeError;
}
