import type { TriggerFired } from '@tocsin/domain';
import { type Deferred, deferred } from '@tocsin/system';
import { counter, gauge, type Metric } from '@tocsin/telemetry';
import type { PullOrder, PullOutcome } from '../gateway';
import type { LeaseWitness } from './lease-witness';
import { type LineContext, PullLine } from './pull-line';

/** Pulls that may wait in one API instance. */
export const MAX_WAITING_PULLS = { ofOneCaller: 5000, inAll: 20_000 };

/** All the pulls that wait in one API instance. */
export class Pulls {
  private readonly lines = new Map<string, PullLine>();
  private readonly waitingOf = new Map<string, number>();
  private waiting = 0;
  private handedOut = 0;
  private drained: Deferred<void> | undefined;

  constructor(
    private readonly context: LineContext,
    private readonly witness: LeaseWitness,
  ) {}

  get metrics(): Metric[] {
    return [
      gauge('tocsin_pulls_waiting', 'Pulls that wait in this process.', this.waiting),
      counter('tocsin_pulled_total', 'Triggers that it has given to workers.', this.handedOut),
    ];
  }

  pull(order: PullOrder): Promise<PullOutcome> {
    const { clock, stopping } = this.context;
    const { caller, leaseMs, waitMs } = order;
    if (stopping.aborted) return Promise.resolve({ type: 'Unavailable' });
    const isFull =
      this.waiting >= MAX_WAITING_PULLS.inAll ||
      (this.waitingOf.get(caller) ?? 0) >= MAX_WAITING_PULLS.ofOneCaller;
    if (isFull) return Promise.resolve({ type: 'TooManyPulls' });

    this.count(caller, 1);
    return new Promise((resolve) => {
      const end = (leased: readonly TriggerFired[] | undefined): void => {
        this.count(caller, -1);
        if (!leased) resolve({ type: 'Unavailable' });
        else resolve({ type: 'Leased', leased, settle: this.settler(leased, leaseMs) });
      };
      this.lineFor(order).add({ order, waitUntil: clock.monotonic() + waitMs, end });
    });
  }

  /** Once `stopping` has aborted: resolves when no request that could bring leases is under way. */
  async drain(): Promise<void> {
    if (this.lines.size > 0) await (this.drained ??= deferred()).promise;
  }

  private settler(leased: readonly TriggerFired[], leaseMs: number): (wasSent: boolean) => void {
    return (wasSent) => {
      if (!wasSent) {
        this.context.handBack(leased);
        return;
      }
      this.handedOut += leased.length;
      for (const { triggerId, lease } of leased) {
        const { number, until } = lease;
        this.witness.watch({ triggerId, lease: number, leasedAt: until - leaseMs, until }, leaseMs);
      }
    };
  }

  private lineFor({ caller, queue, leaseMs }: PullOrder): PullLine {
    const key = `${caller} ${queue} ${leaseMs}`;
    const line =
      this.lines.get(key) ??
      new PullLine(this.context, { caller, queue, leaseMs }, () => {
        this.lines.delete(key);
        if (this.lines.size === 0) this.drained?.resolve();
      });
    this.lines.set(key, line);
    return line;
  }

  private count(caller: string, change: number): void {
    const count = (this.waitingOf.get(caller) ?? 0) + change;
    if (count === 0) this.waitingOf.delete(caller);
    else this.waitingOf.set(caller, count);
    this.waiting += change;
  }
}
