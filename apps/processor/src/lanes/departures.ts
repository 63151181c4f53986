import { type IndexEntry, isWebhookDestination, LEAD_MS } from '@tocsin/domain';
import type { PartitionContext } from '../partition-context';
import type { Probe } from './breaker';
import type { Booking, CallBudget } from './call-budget';
import type { FiringContext } from './firing-context';
import type { Lane } from './lane';
import type { Leases } from './leases';
import { ReplayTurns } from './replay-turns';

/** A booking that its lane has not used for this long goes to the next in line. */
const BOOKING_LASTS_MS = 1000;

/** A trigger that may fire, and what it holds of its caller's budget. */
export interface Departure {
  readonly entry: IndexEntry;
  readonly booking: Booking | undefined;
}

/** An entry can lie ahead again after the clock has stepped back. A worker gets nothing ahead of time. */
function isDue({ taker }: Lane, { at }: IndexEntry, now: number): boolean {
  return at + (taker === 'workers' ? LEAD_MS : 0) <= now;
}

/**
 * Says which of a lane's triggers may fire now. A trigger needs all of these, and they are asked in
 * this order, since the last two put the lane in a line:
 *
 * 1. Its queue is not paused, and its lane's window and its partition have room.
 * 2. Its breaker is closed, or takes it as a probe.
 * 3. If it is a webhook, its caller's budget has room. Records for Kafka use none of a dispatcher's calls.
 * 4. If it is in a replay with a rate, that replay has a turn for it.
 */
export class Departures {
  private readonly replayTurns: ReplayTurns;

  constructor(
    private readonly context: PartitionContext,
    private readonly firing: FiringContext,
    private readonly leases: Leases,
  ) {
    this.replayTurns = new ReplayTurns(context, firing);
  }

  isPaused({ name }: Lane): boolean {
    return this.firing.policies.queue(name.caller, name.queue).paused;
  }

  /**
   * The entries that could leave next, up to a count. It takes nothing. It overlooks a pause, so that
   * a partition which hears late of a resume keeps its place in the queue's order.
   */
  peek(lane: Lane, count: number, now: number): IndexEntry[] {
    const next = this.nextOf(lane, now);
    const allowed = next ? Math.min(count, this.allowanceOf(lane)) : 0;
    if (!next || allowed === 0) return [];
    return 'end' in next
      ? [next.entry]
      : lane.peek(allowed).filter((entry) => isDue(lane, entry, now));
  }

  /** Takes all that the lane's next trigger needs, if it can have it. */
  take(lane: Lane, now: number): Departure | undefined {
    const next = this.nextOf(lane, now);
    if (!next || this.isPaused(lane) || this.allowanceOf(lane) === 0) return undefined;

    if ('end' in next) lane.breaker.startProbe(next, this.context.clock.monotonic());
    if (lane.name.pace) this.replayTurns.spend(lane, lane.name.pace);
    const booking = lane.booking ?? lane.budget?.book(lane.destination);
    lane.booking = undefined;
    return { entry: next.entry, booking };
  }

  /** Gives back the booking of a lane that something else now holds up. */
  unbookIfHeld(lane: Lane, now: number): void {
    if (lane.booking && (this.isPaused(lane) || !this.nextOf(lane, now))) lane.unbook();
  }

  /** Gives back the bookings and turns that have gone unused. */
  review(lanes: Iterable<Lane>): void {
    const now = this.context.clock.monotonic();
    for (const lane of lanes) {
      if (lane.booking && now - lane.booking.madeAt > BOOKING_LASTS_MS) lane.unbook();
    }
    this.replayTurns.forgetLapsed(now);
  }

  private nextOf(lane: Lane, now: number): Probe | { readonly entry: IndexEntry } | undefined {
    if (lane.room === 0 || !this.leases.haveRoomFor(lane)) return undefined;
    if (lane.breaker.openSince !== undefined) return this.probeOf(lane, now);
    const entry = lane.front?.entries[0];
    return entry && isDue(lane, entry, now) ? { entry } : undefined;
  }

  /** A trigger that has failed before says less about its destination than one that has not. */
  private probeOf(lane: Lane, now: number): Probe | undefined {
    const { breaker } = lane;
    const isUntried = ({ at, key }: IndexEntry): boolean =>
      at <= now && !this.leases.hasFailed(key);
    for (const end of breaker.endsToProbe(this.context.clock.monotonic())) {
      const entries = lane.front?.entries;
      const entry =
        end === 'oldest'
          ? (entries?.find(isUntried) ??
            lane.newest(isUntried) ??
            entries?.find(({ at }) => at <= now))
          : lane.newest((each) => breaker.probes.isNew(each) && isUntried(each));
      if (entry) return { entry, end };
    }
    return undefined;
  }

  /** How many triggers of a lane that has one ready may leave. */
  private allowanceOf(lane: Lane): number {
    if (!lane.booking && this.budgetOf(lane)?.hasRoomFor(lane) === false) return 0;
    const { pace } = lane.name;
    if (!pace) return lane.room;
    const wanted = lane.breaker.openSince === undefined ? lane.peek(lane.room).length : 1;
    return Math.min(lane.room, this.replayTurns.available(lane, pace, wanted));
  }

  private budgetOf(lane: Lane): CallBudget | undefined {
    const { caller, destination } = lane.name;
    if (!lane.budget && !isWebhookDestination(destination)) return undefined;
    const budget = this.firing.budgets.of(caller, this.context.inbox.partition);
    if (budget !== lane.budget) lane.budget?.forget(lane);
    return (lane.budget = budget);
  }
}
