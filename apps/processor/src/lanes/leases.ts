import type { UnansweredLease } from '@tocsin/cluster';
import { type IndexEntry, isDestinationFault } from '@tocsin/domain';
import { remember } from '@tocsin/system';
import type { PartitionContext } from '../partition-context';
import type { Booking } from './call-budget';
import type { Report } from './destinations';
import { type CallerLanes, type Lane, noLoads, type Taker } from './lane';

/**
 * A lease weighs 1, plus 1 for each time that this many bytes fit in its event. So one limit on the
 * total weight bounds both the number of leases and their size.
 */
const BYTES_PER_WEIGHT = 16 * 1024;

/**
 * A caller's load stays under 8 times the free room, and a lane's under twice that room. Of a limit
 * of 900, one caller can therefore take 800 and one lane 600, and there is always room for the
 * next.
 */
const CALLER_SHARE = 8;
const LANE_SHARE = 2;

/** The room of each, in multiples of `--max-in-flight`. */
const ROOMS: Readonly<Record<Taker, number>> = { dispatchers: 1, workers: 4 };

/** How many triggers' failures, and how many hand-backs, a partition keeps in mind. */
const MAX_REMEMBERED = 5000;

/** How a lease ended: with an attempt, by being handed back for a reason, or with no word. */
export type LeaseEnd = Report | { readonly reason: string } | undefined;

interface OpenLease {
  readonly lane: Lane;
  until: number;
  /** Set once a worker is known to have let it run out. */
  lapse: UnansweredLease | undefined;
  readonly weight: number;
  /** Unknown for a lease of an earlier owner. */
  readonly issuedAt: number | undefined;
  booking: Booking | undefined;
}

/** A partition's open leases. It tracks the room left, and passes results to lanes and destinations. */
export class Leases {
  private readonly open = new Map<string, OpenLease>();
  private readonly loads = noLoads();
  private readonly failed = new Map<string, true>();
  private readonly handBacks = new Map<string, string>();

  constructor(private readonly context: PartitionContext) {}

  get count(): number {
    return this.open.size;
  }

  has(key: string): boolean {
    return this.open.has(key);
  }

  laneOf(key: string): Lane | undefined {
    return this.open.get(key)?.lane;
  }

  /** Whether the trigger's destination is known to have failed its last attempt. */
  hasFailed(key: string): boolean {
    return this.failed.has(key);
  }

  forgetFailure(key: string): void {
    this.failed.delete(key);
  }

  handBackReasonOf(key: string): string | undefined {
    return this.handBacks.get(key);
  }

  haveRoomForCaller({ loads }: CallerLanes, taker: Taker = 'dispatchers'): boolean {
    return loads[taker] < CALLER_SHARE * this.freeFor(taker);
  }

  haveRoomFor({ caller, load, taker }: Lane): boolean {
    return this.haveRoomForCaller(caller, taker) && load < LANE_SHARE * this.freeFor(taker);
  }

  /** Reserves room, or with a negative weight gives it back. */
  reserve(lane: Lane, weight: number): void {
    lane.carry(weight);
    this.loads[lane.taker] += weight;
  }

  /** For a lease that is open already, it takes the entry's time as the new end. */
  add(lane: Lane, { at, key }: IndexEntry, issue?: { at: number; bytes: number }): void {
    const known = this.open.get(key);
    if (known) {
      if (at > known.until) [known.until, known.lapse] = [at, undefined];
      return;
    }
    const weight = 1 + Math.floor((issue?.bytes ?? 0) / BYTES_PER_WEIGHT);
    this.open.set(key, {
      lane,
      until: at,
      lapse: undefined,
      weight,
      issuedAt: issue?.at,
      booking: undefined,
    });
    this.reserve(lane, weight);
    lane.inFlight++;
  }

  /** Gives a booking to the trigger's new lease, or back to its budget if no lease came of it. */
  settle(key: string, booking: Booking): void {
    const lease = this.open.get(key);
    if (lease && !lease.booking) lease.booking = booking;
    else booking.budget.release(booking);
  }

  /** Returns the lane of the lease, if the trigger had one. */
  end(key: string, end: LeaseEnd): Lane | undefined {
    const lease = this.open.get(key);
    if (!lease) return undefined;
    const { lane, weight, issuedAt, booking } = lease;
    this.open.delete(key);
    this.reserve(lane, -weight);
    lane.inFlight--;
    this.handBacks.delete(key);
    if (end && 'result' in end) {
      this.learn(key, lease, end);
    } else {
      if (end) remember(this.handBacks, key, end.reason, MAX_REMEMBERED);
      lane.adapt(undefined, issuedAt);
      lane.breaker.withdraw(key);
    }
    booking?.budget.release(booking);
    return lane;
  }

  /** It counts for nothing if the lease has been extended through another API instance. */
  noteLapse(lapse: UnansweredLease): void {
    const lease = this.open.get(lapse.triggerId);
    if (lease?.until === lapse.until) lease.lapse = lapse;
  }

  lapseOf(key: string): UnansweredLease | undefined {
    return this.open.get(key)?.lapse;
  }

  endedBy(moment: number): string[] {
    const keys: string[] = [];
    for (const [key, { until }] of this.open) if (until <= moment) keys.push(key);
    return keys;
  }

  /** The results will go to the next owner, so no breaker or budget may go on waiting for them. */
  close(): void {
    for (const [key, { lane, booking }] of this.open) {
      lane.breaker.withdraw(key);
      booking?.budget.release(booking);
    }
  }

  private freeFor(taker: Taker): number {
    return ROOMS[taker] * this.context.settings.maxInFlight - this.loads[taker];
  }

  private learn(key: string, { lane, issuedAt, booking }: OpenLease, report: Report): void {
    const { result } = report;
    if (isDestinationFault(result)) remember(this.failed, key, true, MAX_REMEMBERED);
    else this.failed.delete(key);
    if (lane.destination.usualMs === undefined) booking?.budget.noteFirstAttempt(result.durationMs);
    lane.adapt(result, issuedAt);
    lane.destination.record(key, report, lane.name.queue);
  }
}
