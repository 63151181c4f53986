import { ANSWER_WITHIN_MS, type Pulled, type PullRequest } from '@tocsin/cluster';
import type { TriggerFired } from '@tocsin/domain';
import type { Clock, Timer } from '@tocsin/system';

/** However slow a round is, a request gets its answer while its API instance still listens. */
const ANSWER_BY_MS = 0.75 * ANSWER_WITHIN_MS;

interface Parked {
  readonly request: PullRequest;
  /** By the monotonic clock. */
  readonly waitUntil: number;
  readonly reply: (answer: Pulled) => void;
  readonly timer: Timer;
}

/** What one round tries to serve: the oldest request, and all others for the same length of lease. */
export interface Demand {
  readonly wanted: number;
  readonly leaseMs: number;
}

/** The pull requests that wait at a queue's home, oldest first. */
export class ParkedPulls {
  private readonly parked = new Set<Parked>();
  /** Those that were there when the round began. Only they can conclude from it that nothing is due. */
  private inRound: Parked[] = [];

  constructor(private readonly clock: Clock) {}

  get nextDueInMs(): number {
    let first = Infinity;
    for (const { waitUntil } of this.parked) first = Math.min(first, waitUntil);
    return first - this.clock.monotonic();
  }

  get isEmpty(): boolean {
    return this.parked.size === 0;
  }

  park(request: PullRequest): Promise<Pulled> {
    const { clock } = this;
    return new Promise((reply) => {
      const timer = clock.after(ANSWER_BY_MS, () => this.answer(parked, [], false));
      const parked = { request, waitUntil: clock.monotonic() + request.waitMs, reply, timer };
      this.parked.add(parked);
    });
  }

  beginRound(): Demand | undefined {
    this.inRound = [...this.parked];
    const leaseMs = this.inRound[0]?.request.leaseMs;
    if (leaseMs === undefined) return undefined;
    const alike = this.inRound.filter(({ request }) => request.leaseMs === leaseMs);
    return { wanted: alike.reduce((sum, { request }) => sum + request.wanted, 0), leaseMs };
  }

  /** Returns the leases that nobody waits for any more. */
  share(leased: readonly TriggerFired[], leaseMs: number): readonly TriggerFired[] {
    const left = [...leased];
    for (const parked of this.parked) {
      if (left.length === 0) break;
      const { request } = parked;
      if (request.leaseMs === leaseMs) this.answer(parked, left.splice(0, request.wanted), false);
    }
    return left;
  }

  /** The round has found nothing to offer. */
  endWaits(): void {
    const now = this.clock.monotonic();
    for (const parked of this.inRound) if (parked.waitUntil <= now) this.answer(parked, [], true);
  }

  close(): void {
    for (const parked of this.parked) this.answer(parked, [], false);
  }

  private answer(parked: Parked, leased: readonly TriggerFired[], isExhausted: boolean): void {
    this.parked.delete(parked);
    parked.timer.cancel();
    parked.reply({ type: 'Pulled', leased, isExhausted });
  }
}
