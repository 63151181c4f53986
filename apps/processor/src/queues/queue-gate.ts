import {
  type Answer,
  ANSWER_WITHIN_MS,
  type Contenders,
  type Offer,
  type QueueReport,
} from '@tocsin/cluster';
import { compareEntries, homeOfQueue, type LaneName, type TriggerFired } from '@tocsin/domain';
import type { FiringContext } from '../lanes/firing-context';
import type { Taker } from '../lanes/lane';
import type { Lanes, Waiting } from '../lanes/lanes';
import type { FrameDraft } from '../replica/frame-draft';
import type { PartitionContext } from '../partition-context';
import type { Replica } from '../replica/replica';
import type { OwnershipCheck } from './ownership-check';

/** After this long the home may have stopped listening, and would lose the leases in a report. */
const LEASES_WANTED_FOR_MS = 0.8 * ANSWER_WITHIN_MS;
/** The most triggers for dispatchers that one report lists, and so the most such permits in one offer. */
const MAX_REPORTED = 256;
const MAX_WAITING_OFFERS = 5000;
/** Forgetting a token only makes the next offer's permits count for nothing. */
const MAX_TOKENS = 10_000;

type QueueName = Pick<LaneName, 'caller' | 'queue'>;

interface OpenOffer {
  readonly offer: Offer;
  readonly reply: (answer: Answer | undefined) => void;
  /** By the monotonic clock. */
  readonly leasesWantedUntil: number;
  returned: number;
  leased: readonly TriggerFired[];
}

/**
 * One partition's side of the queues that have a rate, a concurrency or workers. It fires their triggers
 * only on an offer from the queue's home. It uses the permits in the next frame or not at all, and
 * reports once that frame has counted. So it never keeps a permit that a crash could strand.
 */
export class QueueGate {
  private waiting: OpenOffer[] = [];
  private taken: OpenOffer[] = [];
  private readonly tokens = new Map<string, string>();
  private readonly homeEpochs = new Map<number, number>();
  private readonly news = new Map<string, QueueName>();
  private readonly nudging = new Set<string>();
  private closed = false;

  constructor(
    private readonly context: PartitionContext,
    private readonly replica: Replica,
    private readonly firing: FiringContext,
    private readonly ownership: OwnershipCheck,
    private readonly onWork: () => void,
  ) {}

  readonly hear = (name: QueueName): void => void this.news.set(keyOf(name), name);

  /** An owner that may be deposed gives no answer, which makes the home look for the next owner. */
  async ask(offer: Offer): Promise<Answer | undefined> {
    if (!this.ownership.isLikely) return undefined;
    const leasesWantedUntil = this.context.clock.monotonic() + LEASES_WANTED_FOR_MS;
    const isNewHome = offer.homeEpoch > (this.homeEpochs.get(offer.home) ?? -1);
    if (isNewHome && !(await this.ownership.confirm())) return undefined;
    return new Promise((reply) => {
      if (this.closed || this.waiting.length >= MAX_WAITING_OFFERS) {
        reply(undefined);
        return;
      }
      this.waiting.push({ offer, reply, leasesWantedUntil, returned: 0, leased: [] });
      this.onWork();
    });
  }

  /**
   * Fires on the offers that have come. With no draft the owner may not fire, and uses no permit.
   */
  async accept(lanes: Lanes, draft: FrameDraft | undefined): Promise<void> {
    for (const open of this.waiting.splice(0)) {
      const { offer } = open;
      if (offer.homeEpoch < (this.homeEpochs.get(offer.home) ?? -1)) {
        open.reply({ type: 'Noted' });
        continue;
      }
      this.homeEpochs.set(offer.home, offer.homeEpoch);
      this.taken.push(open);
      const isValid = this.tokens.get(keyOf(offer)) === offer.token;
      this.tokens.delete(keyOf(offer));
      if (!isValid) continue;
      open.returned = offer.permits + (offer.workers?.permits ?? 0);
      if (draft) open.returned -= await this.use(open, lanes, draft);
    }
  }

  /**
   * Answers the offers that the last frame used, and tells homes of any other news of their queues.
   */
  report(lanes: Lanes, mayFire: boolean): void {
    this.replica.rows.assertBetweenFrames('report to the homes of queues');
    for (const open of this.taken.splice(0)) {
      const { offer, reply, returned, leased } = open;
      const contenders = (taker: Taker, count: number): Contenders =>
        this.bestOf(lanes, offer, taker, mayFire ? count : 0).map(({ entry }) => [
          entry.priority,
          entry.at,
        ]);
      const isLate = this.context.clock.monotonic() > open.leasesWantedUntil;
      if (isLate) this.firing.handBack(leased);
      reply({
        type: 'QueueReport',
        epoch: this.ownership.epoch,
        token: this.newToken(offer),
        returned,
        inFlight: lanes.table
          .lanesOf(offer.caller, offer.queue)
          .reduce((sum, lane) => sum + lane.inFlight, 0),
        waiting: contenders('dispatchers', lanes.isLimited(offer) ? MAX_REPORTED : 0),
        ...(offer.workers && {
          waitingForWorkers: contenders('workers', offer.workers.listed),
          leased: isLate ? [] : leased,
        }),
      } satisfies QueueReport);
      this.news.delete(keyOf(offer));
    }
    for (const [key, name] of this.news) {
      if (this.nudging.has(key)) continue;
      this.news.delete(key);
      if (!this.firing.policies.queue(name.caller, name.queue).paused) void this.nudge(key, name);
    }
  }

  close(): void {
    this.closed = true;
    for (const { reply } of [...this.taken, ...this.waiting]) reply(undefined);
  }

  /** Returns how many of the offer's permits it used. */
  private async use(open: OpenOffer, lanes: Lanes, draft: FrameDraft): Promise<number> {
    const { offer } = open;
    const fire = (taker: Taker, permits: number, leaseMs?: number): Promise<number> =>
      lanes.fireChosen(draft, this.bestOf(lanes, offer, taker, permits), leaseMs);
    const sent = await fire('dispatchers', offer.permits);
    if (!offer.workers || this.context.clock.monotonic() > open.leasesWantedUntil) return sent;

    const before = draft.leased.length;
    await fire('workers', offer.workers.permits, offer.workers.leaseMs);
    open.leased = draft.leased.slice(before);
    return sent + open.leased.length;
  }

  /** What could fire now, highest priority and then earliest first. */
  private bestOf(
    { table, departures }: Lanes,
    { caller, queue }: QueueName,
    taker: Taker,
    count: number,
  ): Waiting[] {
    if (count === 0) return [];
    const now = this.context.clockCheck.now();
    const lanes = table
      .lanesOf(caller, queue)
      .filter((lane) => lane.taker === taker && lane.isWaiting);
    const each = taker === 'workers' ? count : Math.ceil(MAX_REPORTED / lanes.length);
    return lanes
      .flatMap((lane) => departures.peek(lane, each, now).map((entry) => ({ lane, entry })))
      .sort((a, b) => b.entry.priority - a.entry.priority || compareEntries(a.entry, b.entry))
      .slice(0, count);
  }

  private newToken(name: QueueName): string {
    if (this.tokens.size >= MAX_TOKENS) this.tokens.clear();
    const token = this.context.random.bytes(9).toString('base64url');
    this.tokens.set(keyOf(name), token);
    return token;
  }

  /** A nudge that is lost is made up for when the lanes are next reviewed. */
  private async nudge(key: string, { caller, queue }: QueueName): Promise<void> {
    const { inbox, topics } = this.context;
    const partition = homeOfQueue(caller, queue, topics.partitionCount);
    this.nudging.add(key);
    await this.firing.owners.call({
      type: 'Nudge',
      partition,
      caller,
      queue,
      from: inbox.partition,
    });
    this.nudging.delete(key);
    if (this.news.has(key)) this.onWork();
  }
}

const keyOf = ({ caller, queue }: QueueName): string => `${caller} ${queue}`;
