import { createCipheriv, createHash } from 'node:crypto';
import type { Random } from '../random';

const POOL_BYTES = 4096;
const FRACTION_BYTES = 6;

/**
 * The same seed gives the same values on every machine. They are a cipher's key stream, so that
 * neighbouring seeds are unrelated and ids drawn in a long run do not repeat.
 */
export function seededRandom(seed: number | string): Random {
  const key = createHash('sha256').update(String(seed)).digest();
  const stream = createCipheriv('aes-256-ctr', key, Buffer.alloc(16));
  let pool = Buffer.alloc(0);
  let used = 0;

  const take = (count: number): number => {
    if (used + count > pool.length) {
      pool = stream.update(Buffer.alloc(Math.max(POOL_BYTES, count)));
      used = 0;
    }
    used += count;
    return used - count;
  };

  return {
    fraction() {
      const start = take(FRACTION_BYTES);
      return pool.readUIntBE(start, FRACTION_BYTES) / 256 ** FRACTION_BYTES;
    },
    bytes(count) {
      const start = take(count);
      return pool.subarray(start, start + count);
    },
  };
}
