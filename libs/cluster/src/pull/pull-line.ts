import { homeOfQueue, type TriggerFired } from '@tocsin/domain';
import type { Context } from '@tocsin/runtime';
import type { PullOrder } from '../gateway';
import type { OwnerClient } from '../owner-client';
import { type Answer, MAX_PARKED_MS } from '../owner-questions';

/** With several, a new pull need not wait for a request that is parked, and rounds overlap. */
const MAX_REQUESTS = 4;
const MAX_WANTED = 2000;
/** A long poll may end this much late, so that many with different deadlines share few requests. */
const SHORTEST_PARK_MS = 250;

export interface WaitingPull {
  readonly order: PullOrder;
  /** By the monotonic clock. */
  readonly waitUntil: number;
  /** Undefined means that the home did not answer. */
  readonly end: (leased: readonly TriggerFired[] | undefined) => void;
}

export interface LineContext extends Context {
  readonly owners: Pick<OwnerClient, 'call'>;
  readonly handBack: (leased: readonly TriggerFired[]) => void;
  /** Once it aborts, no pull waits for another request. */
  readonly stopping: AbortSignal;
}

/**
 * One API instance's waiting pulls for one queue and one length of lease. They share their requests
 * to the queue's home, so a thousand idle workers cost about as much as one.
 */
export class PullLine {
  /** The pulls that no request stands for just now, oldest first. */
  private unasked: WaitingPull[] = [];
  private requests = 0;
  private isAboutToAsk = false;

  constructor(
    private readonly context: LineContext,
    private readonly name: Pick<PullOrder, 'caller' | 'queue' | 'leaseMs'>,
    private readonly onIdle: () => void,
  ) {}

  add(pull: WaitingPull): void {
    this.unasked.push(pull);
    this.askSoon();
  }

  private askSoon(): void {
    if (this.isAboutToAsk || this.requests >= MAX_REQUESTS) return;
    this.isAboutToAsk = true;
    this.context.clock.after(0, () => {
      this.isAboutToAsk = false;
      const pulls = this.stillWaiting(this.unasked.splice(0));
      if (pulls.length > 0) this.ask(pulls).catch(this.context.fail);
      else if (this.requests === 0) this.onIdle();
    });
  }

  private async ask(pulls: WaitingPull[]): Promise<void> {
    const { clock, handBack, owners, topics } = this.context;
    const { caller, queue, leaseMs } = this.name;
    const partition = homeOfQueue(caller, queue, topics.partitionCount);
    const now = clock.monotonic();
    let [wanted, waitMs] = [0, MAX_PARKED_MS];
    for (const { order, waitUntil } of pulls) {
      wanted = Math.min(MAX_WANTED, wanted + order.max);
      waitMs = Math.min(
        waitMs,
        Math.max(waitUntil - now, Math.min(order.waitMs, SHORTEST_PARK_MS)),
      );
    }

    this.requests++;
    const reply = await owners.call(
      { type: 'PullRequest', partition, caller, queue, wanted, leaseMs, waitMs },
      (late) => late.type === 'Pulled' && handBack(late.leased),
    );
    this.requests--;
    this.share(pulls, reply?.answer, now);
    this.askSoon();
  }

  private share(pulls: readonly WaitingPull[], answer: Answer | undefined, askedAt: number): void {
    const { clock, clockCheck, handBack } = this.context;
    const pulled = answer?.type === 'Pulled' ? answer : undefined;
    const [now, wallNow] = [clock.monotonic(), clockCheck.now()];
    // After a pause, a lease may have run out and its trigger been cancelled. None is older than
    // the request, though, whatever this clock makes of the owner's.
    const areFresh = now - askedAt < this.name.leaseMs;
    const isOpen = ({ lease }: TriggerFired): boolean => areFresh || lease.until > wallNow;
    const { leased: issued = [] } = pulled ?? {};
    const open = issued.filter(isOpen);
    const asked = new Set(pulls);
    const left: WaitingPull[] = [];
    for (const pull of this.stillWaiting([...pulls, ...this.unasked])) {
      const leased = open.splice(0, pull.order.max);
      const hasHadItsTurn = asked.has(pull) && (pulled?.isExhausted ?? true);
      const endsAt = pull.waitUntil + (hasHadItsTurn ? 0 : MAX_PARKED_MS);
      if (leased.length > 0 || now >= endsAt) pull.end(pulled && leased);
      else left.push(pull);
    }
    this.unasked = left;
    handBack([...open, ...issued.filter((fired) => !isOpen(fired))]);
  }

  /** It ends the others. */
  private stillWaiting(pulls: readonly WaitingPull[]): WaitingPull[] {
    return pulls.filter(({ order, end }) => {
      const isOver = order.signal.aborted || this.context.stopping.aborted;
      if (isOver) end([]);
      return !isOver;
    });
  }
}
