import { ProblemError, problemOf } from '@tocsin/contracts';
import type { Clock } from '@tocsin/system';

interface Bucket {
  /** Below zero while a large batch is being paid off. */
  readonly tokens: number;
  readonly at: number;
}

/** A token bucket for each caller. */
export class RateLimiter {
  private readonly buckets = new Map<string, Bucket>();

  /** `subject` names the rate in a refusal. A bucket holds `burstSeconds` of it. */
  constructor(
    private readonly clock: Clock,
    private readonly subject: string,
    private readonly burstSeconds: number,
  ) {}

  /**
   * Takes all of `count`, or none and throws a 429. A batch that is larger than the bucket passes
   * when the bucket is full and leaves a debt, so the rate holds over time.
   */
  take(caller: string, ratePerSecond: number | null, count: number): void {
    if (ratePerSecond === null) {
      this.buckets.delete(caller);
      return;
    }
    const now = this.clock.monotonic();
    const capacity = Math.max(ratePerSecond * this.burstSeconds, 1);
    const { tokens: left, at } = this.buckets.get(caller) ?? { tokens: capacity, at: now };
    const tokens = Math.min(capacity, left + ((now - at) * ratePerSecond) / 1000);
    const lacking = Math.min(count, capacity) - tokens;
    if (lacking > 0) throw tooFast(this.subject, ratePerSecond, Math.ceil(lacking / ratePerSecond));
    this.buckets.set(caller, { tokens: tokens - count, at: now });
  }
}

function tooFast(subject: string, ratePerSecond: number, retryAfterSeconds: number): ProblemError {
  const detail = `This caller's ${subject} is ${ratePerSecond}. Nothing was stored. Try again in ${retryAfterSeconds} s.`;
  return new ProblemError({ ...problemOf('rate_limited', detail), retryAfterSeconds });
}
