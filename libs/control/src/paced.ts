import { type Clock, sleep } from '@tocsin/system';

/**
 * Shares runs of some work between all who ask. Each is given a run that starts after they asked;
 * runs never overlap, and start at least `gapMs` apart.
 */
export function paced<T>(clock: Clock, gapMs: number, work: () => Promise<T>): () => Promise<T> {
  let previous: Promise<unknown> = Promise.resolve();
  let next: Promise<T> | undefined;
  let startedAt = -Infinity;

  const run = async (): Promise<T> => {
    await previous;
    const waitMs = startedAt + gapMs - clock.monotonic();
    if (waitMs > 0) await sleep(clock, waitMs);
    startedAt = clock.monotonic();
    next = undefined;
    return work();
  };
  return () => {
    if (next) return next;
    next = run();
    previous = next.catch(() => undefined);
    return next;
  };
}
