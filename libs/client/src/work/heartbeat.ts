import type { ReceiptResult } from '../types/pull';
import type { Lease } from './lease';
import { MAX_RECEIPTS } from './reports';

/** With this many, one or two can fail and the lease still hold. */
const BEATS_PER_LEASE = 4;
/** A cancel is heard of at the next beat. */
const LONGEST_BEAT_MS = 10_000;

/** Keeps a worker's leases, and aborts a job that is cancelled or whose lease is lost. */
export class Heartbeat {
  readonly leases = new Set<Lease>();
  private readonly beats: NodeJS.Timeout;
  private lossCheck: NodeJS.Timeout | undefined;

  constructor(
    private readonly leaseMs: number,
    private readonly extend: (receipts: string[]) => Promise<ReceiptResult[]>,
    private readonly onError: (error: unknown) => void,
  ) {
    const beatMs = Math.min(leaseMs / BEATS_PER_LEASE, LONGEST_BEAT_MS);
    this.beats = setInterval(() => this.beat(), beatMs);
  }

  stop(): void {
    clearInterval(this.beats);
    clearTimeout(this.lossCheck);
  }

  private beat(): void {
    const open = this.checkForLosses();
    while (open.length > 0) this.renew(open.splice(0, MAX_RECEIPTS)).catch(this.onError);
  }

  /** Returns the leases that are left, and looks again when the first of them would end. */
  private checkForLosses(): Lease[] {
    const now = performance.now();
    for (const lease of this.leases) if (lease.lastsUntil <= now) lease.abort('lease lost');
    const open = [...this.leases].filter(({ isLost }) => !isLost);
    const first = open.reduce((least, { lastsUntil }) => Math.min(least, lastsUntil), Infinity);
    clearTimeout(this.lossCheck);
    if (open.length > 0) this.lossCheck = setTimeout(() => this.checkForLosses(), first - now + 1);
    return open;
  }

  private async renew(leases: readonly Lease[]): Promise<void> {
    const lastsUntil = performance.now() + this.leaseMs;
    const results = await this.extend(leases.map(({ job }) => job.receipt));
    for (const [index, lease] of leases.entries()) {
      const { httpStatus = 503, cancelRequested } = results[index] ?? {};
      if (httpStatus < 300) lease.lastsUntil = Math.max(lease.lastsUntil, lastsUntil);
      else if (httpStatus < 500) lease.abort('lease lost');
      if (cancelRequested) lease.abort('cancelled');
    }
  }
}
