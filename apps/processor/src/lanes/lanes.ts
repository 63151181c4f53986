import {
  type IndexEntry,
  BREAKER_PATIENCE_MS,
  type TimerCommand,
  hasLimits,
  isPullDestination,
  type LaneName,
  parseLane,
} from '@tocsin/domain';
import type { FiringContext } from './firing-context';
import type { FrameDraft } from '../replica/frame-draft';
import type { PartitionContext } from '../partition-context';
import type { Replica } from '../replica/replica';
import { HoldTracker } from './hold-tracker';
import type { CallerLanes, Lane } from './lane';
import { LaneTable } from './lane-table';
import { type LeaseEnd, Leases } from './leases';
import type { Booking } from './call-budget';
import { Departures } from './departures';
import { dropStale } from './drop-stale';
import { Waits } from './waits';

/** A due trigger, and the lane that it waits in. */
export interface Waiting {
  readonly lane: Lane;
  readonly entry: IndexEntry;
}

interface Pick extends Waiting {
  readonly type: TimerCommand['type'];
  readonly booking?: Booking | undefined;
}

/**
 * Decides which due trigger fires next. Callers take turns, and so do the lanes of each caller, one
 * trigger at a time. If caller A has lanes a1 and a2, and B has b1, the order is a1, b1, a2, b1,
 * a1.
 *
 * A lane that cannot fire leaves the rotation until one of its leases ends, or it is woken, or
 * `review` is called.
 */
export class Lanes {
  readonly table: LaneTable;
  readonly leases: Leases;
  readonly departures: Departures;
  readonly waits: Waits;
  /** The last hold of every lane at once, when the partition had no owner that could fire. */
  private readonly outage: HoldTracker;
  private readonly turns: CallerLanes[] = [];
  /** Lanes that were woken from outside. They join the rotation when it is not being walked. */
  private readonly woken = new Set<Lane>();

  /**
   * @param onQueueNews Told when a queue with a rate, a concurrency or workers has something to report.
   * Those lanes take no turns here, since they fire only on their home's permits.
   * @param onWork Told when a lane has been woken.
   */
  constructor(
    private readonly context: PartitionContext,
    replica: Replica,
    private readonly firing: FiringContext,
    private readonly onQueueNews: (name: LaneName) => void,
    onWork: () => void,
  ) {
    const onWake = (lane: Lane): void => {
      this.woken.add(lane);
      onWork();
    };
    this.table = new LaneTable(context, replica, firing, (lane) => this.rotate(lane), onWake);
    this.leases = new Leases(context);
    this.departures = new Departures(context, firing, this.leases);
    this.waits = new Waits(context, firing, this.table, this.leases);
    this.outage = new HoldTracker(replica.checkpoint.firedAt);
  }

  get haveWork(): boolean {
    return (
      this.woken.size > 0 || this.turns.some((caller) => this.leases.haveRoomForCaller(caller))
    );
  }

  /** Call it at each frame that may fire. */
  noteFiring(now: number): void {
    if (!this.outage.noteFree(now)) return;
    for (const lane of this.table.all) lane.restart();
  }

  /** Whoever replays a trigger believes that it will now succeed. */
  noteReplay({ key, lane }: IndexEntry): void {
    this.leases.forgetFailure(key);
    this.firing.destinations.find(parseLane(lane))?.probeSoon();
  }

  endLease(key: string, end: LeaseEnd): void {
    const lane = this.leases.end(key, end);
    if (!lane) return;
    if (this.isLimited(lane.name)) this.onQueueNews(lane.name);
    else if (lane.isWaiting) this.rotate(lane);
    lane.usedAt = this.context.clock.monotonic();
    this.table.dropIfIdle(lane, lane.usedAt);
  }

  /** Puts every waiting lane back in the rotation, since its breaker or queue may have changed. */
  review(): void {
    const now = this.context.clock.monotonic();
    const wallNow = this.context.clockCheck.now();
    this.departures.review(this.table.all);
    for (const lane of this.table.all) {
      if (lane.breaker.openSince === undefined && !this.departures.isPaused(lane))
        lane.hold.noteFree(wallNow);
      if (lane.isWaiting) this.waits.note(lane, wallNow);
      // A queue's home may not know of leases that were issued before we heard of its limits.
      if (lane.inFlight > 0 && this.isLimited(lane.name)) this.onQueueNews(lane.name);
      // Tens of thousands can be in a budget's line, and that wakes them itself.
      if (lane.isWaiting && !lane.budget?.hasInLine(lane)) {
        if (lane.taker === 'dispatchers') this.rotate(lane);
        else if (lane.takeReminder(now)) this.onQueueNews(lane.name);
      }
      this.table.dropIfIdle(lane, now);
    }
  }

  async fireInTurns(draft: FrameDraft): Promise<void> {
    const { turns } = this;
    for (const lane of this.woken) {
      this.woken.delete(lane);
      this.departures.unbookIfHeld(lane, draft.when.now);
      if (lane.isWaiting) this.rotate(lane);
    }
    const picks: Pick[] = [];
    const limit = draft.isFull ? 0 : this.context.settings.batching.frameCommands;
    for (let refusals = 0; picks.length < limit && refusals < turns.length;) {
      const caller = turns.shift();
      if (!caller) break;
      const pick = this.leases.haveRoomForCaller(caller) && this.pickFrom(caller, draft.when.now);
      if (pick) picks.push(pick);
      if (caller.turns.length > 0) {
        turns.push(caller);
        refusals = pick ? 0 : refusals + 1;
      }
    }
    await this.run(draft, picks);
  }

  /** Fires from the lanes of these triggers, as far as there is room, and returns how many fired. */
  fireChosen(draft: FrameDraft, chosen: readonly Waiting[], leaseMs?: number): Promise<number> {
    return this.run(
      draft,
      chosen.flatMap(({ lane }) => this.pickToFire(lane, draft.when.now) ?? []),
      leaseMs,
    );
  }

  /** A worker is not to blame for its silence if the partition could not fire meanwhile. */
  expiryOf(key: string): TimerCommand {
    const lapse = this.leases.lapseOf(key);
    const isTheWorkers = lapse && this.outage.lastedMsAfter(lapse.since) === 0;
    return { type: 'ExpireLease', key, lapse: isTheWorkers ? lapse : undefined };
  }

  needsPermits(name: LaneName): boolean {
    return isPullDestination(name.destination) || this.isLimited(name);
  }

  isLimited({ caller, queue }: Omit<LaneName, 'destination'>): boolean {
    return hasLimits(this.firing.policies.queue(caller, queue));
  }

  close(): void {
    this.table.close();
    this.leases.close();
  }

  private rotate(lane: Lane): void {
    if (lane.isInTurn) return;
    if (this.needsPermits(lane.name)) {
      lane.stir(this.context.clock.monotonic());
      this.onQueueNews(lane.name);
      if (!this.hasFailedTooLong(lane)) return;
    }
    lane.isInTurn = true;
    if (lane.caller.turns.push(lane) === 1) this.turns.push(lane.caller);
  }

  private hasFailedTooLong({ breaker }: Lane): boolean {
    return breaker.hasFailedFor(BREAKER_PATIENCE_MS, this.context.clock.monotonic());
  }

  private pickFrom({ turns }: CallerLanes, now: number): Pick | undefined {
    for (let lane = turns.shift(); lane; lane = turns.shift()) {
      const pick =
        (this.isLimited(lane.name) ? undefined : this.pickToFire(lane, now)) ??
        this.pickToAbandon(lane, now);
      lane.isInTurn = pick !== undefined;
      if (!pick) continue;
      turns.push(lane);
      return pick;
    }
    return undefined;
  }

  private pickToFire(lane: Lane, now: number): Pick | undefined {
    const departure = this.departures.take(lane, now);
    if (!departure) return undefined;
    const { entry, booking } = departure;
    lane.hold.noteFree(now);
    this.leases.reserve(lane, 1);
    this.table.take(lane, entry);
    return { type: 'FireTrigger', lane, entry, booking };
  }

  /**
   * A trigger that has waited too long behind an open breaker. Time in a paused queue is not that.
   */
  private pickToAbandon(lane: Lane, now: number): Pick | undefined {
    if (!this.hasFailedTooLong(lane) || this.departures.isPaused(lane)) return undefined;
    for (const backlog of lane.backlogs) {
      const entry = backlog.entries[0];
      if (!entry || entry.at + BREAKER_PATIENCE_MS > now) continue;
      this.table.take(lane, entry);
      return { type: 'AbandonTrigger', lane, entry };
    }
    return undefined;
  }

  private async run(draft: FrameDraft, picks: readonly Pick[], leaseMs?: number): Promise<number> {
    if (picks.length === 0) return 0;
    const firings = picks.filter(({ type }) => type === 'FireTrigger');
    // Give back the room that was reserved while picking. Each new lease reserves its own.
    for (const { lane } of firings) this.leases.reserve(lane, -1);
    const inFlightBefore = this.leases.count;

    const commands = picks.map(({ type, lane, entry }) => {
      const outageMs = this.outage.lastedMsAfter(entry.at);
      const heldMs = Math.max(outageMs, lane.hold.lastedMsAfter(entry.at));
      const waitedFor = this.waits.before(lane, entry, draft, outageMs);
      return { type, key: entry.key, from: entry, leaseMs, heldMs, waitedFor };
    });
    const done = await draft.run(commands).finally(() => {
      for (const { entry, booking } of firings) if (booking) this.leases.settle(entry.key, booking);
    });
    for (const { lane, entry } of picks.slice(done).reverse()) this.table.putBack(lane, entry);
    const fired = this.leases.count - inFlightBefore;
    if (fired === firings.length) return fired;

    // The other picks were stale, or did not fit in the frame, so their lanes have room again.
    const missed = firings.filter(({ lane, entry }) => this.leases.laneOf(entry.key) !== lane);
    for (const { lane, entry } of missed) lane.breaker.withdraw(entry.key);
    const missedIn = missed.map(({ lane }) => lane);
    await dropStale(draft, this.table, missedIn, this.context.settings.batching.frameCommands);
    for (const lane of missedIn) this.rotate(lane);
    return fired;
  }
}
