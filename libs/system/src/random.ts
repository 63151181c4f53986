import { randomFillSync } from 'node:crypto';

export interface Random {
  /** Uniform in [0, 1). For jitter, not for secrets. */
  fraction(): number;
  /** Unguessable bytes. */
  bytes(count: number): Buffer;
}

/** One call to the system's generator costs as much as thousands of its bytes. */
const POOL_BYTES = 8192;
let pool = Buffer.alloc(0);
let used = 0;

export const systemRandom: Random = {
  fraction: () => Math.random(),
  bytes(count) {
    if (used + count > pool.length) {
      [pool, used] = [randomFillSync(Buffer.alloc(Math.max(POOL_BYTES, count))), 0];
    }
    return pool.subarray(used, (used += count));
  },
};
