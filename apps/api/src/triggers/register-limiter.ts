import { Inject, Injectable } from '@nestjs/common';
import { ProblemError, problemOf } from '@tocsin/contracts';
import type { Host } from '@tocsin/system';
import { HOST } from '../tokens';

interface Bucket {
  /** Below zero while a large batch is being paid off. */
  readonly tokens: number;
  readonly at: number;
}

/** A token bucket for each caller, which holds one second's worth of registers. */
@Injectable()
export class RegisterLimiter {
  private readonly buckets = new Map<string, Bucket>();

  constructor(@Inject(HOST) private readonly host: Host) {}

  /**
   * Takes all of `count`, or none and throws a 429. A batch that is larger than the bucket passes
   * when the bucket is full and leaves a debt, so the rate holds over time.
   */
  take(caller: string, ratePerSecond: number | null, count: number): void {
    if (ratePerSecond === null) {
      this.buckets.delete(caller);
      return;
    }
    const now = this.host.clock.monotonic();
    const capacity = Math.max(ratePerSecond, 1);
    const { tokens: left, at } = this.buckets.get(caller) ?? { tokens: capacity, at: now };
    const tokens = Math.min(capacity, left + ((now - at) * ratePerSecond) / 1000);
    const lacking = Math.min(count, capacity) - tokens;
    if (lacking > 0) throw tooFast(ratePerSecond, Math.ceil(lacking / ratePerSecond));
    this.buckets.set(caller, { tokens: tokens - count, at: now });
  }
}

function tooFast(ratePerSecond: number, retryAfterSeconds: number): ProblemError {
  const detail = `This caller's registersPerSecond is ${ratePerSecond}. Nothing was stored. Try again in ${retryAfterSeconds} s.`;
  return new ProblemError({ ...problemOf('rate_limited', detail), retryAfterSeconds });
}
