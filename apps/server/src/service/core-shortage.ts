import { performance } from 'node:perf_hooks';
import { usableCores } from '@tocsin/system';

/** For the main thread, for history's, and for those of RocksDB and the garbage collector. */
const CORES_WANTED = 3;
const BUSY_SHARE = 0.6;
const SAMPLE_MS = 150;

/**
 * Tells whether other work would now take time from the main thread. A low priority is not enough
 * for that: two "cores" of a virtual machine are often the two halves of one.
 */
export function watchForCoreShortage(workers: number): () => boolean {
  if (usableCores() >= CORES_WANTED * workers) return () => false;
  let last = performance.eventLoopUtilization();
  let isBusy = false;
  return () => {
    const now = performance.eventLoopUtilization();
    const { idle, active, utilization } = performance.eventLoopUtilization(now, last);
    if (idle + active >= SAMPLE_MS) [last, isBusy] = [now, utilization > BUSY_SHARE];
    return isBusy;
  };
}
