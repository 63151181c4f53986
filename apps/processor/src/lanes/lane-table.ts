import type { OpenBreaker } from '@tocsin/cluster';
import { type IndexEntry, parseLane } from '@tocsin/domain';
import type { FiringContext } from './firing-context';
import type { TimerEntry } from './timer-groups';
import type { PartitionContext } from '../partition-context';
import type { Replica } from '../replica/replica';
import type { Backlog } from './backlog';
import { HoldTracker } from './hold-tracker';
import { type CallerLanes, Lane, noLoads } from './lane';
import { Spill } from './spill';

/** An idle lane remembers its window, and keeps its breaker, for this long. */
const KEEP_IDLE_MS = 15 * 60 * 1000;
const SMALLEST_FIRST_WINDOW = 4;
/** Each backlog may keep this many entries in memory, even when the total is over its limit. */
const SMALLEST_BACKLOG = 16;

/** A partition's lanes and the due triggers in them, within a bounded amount of memory. */
export class LaneTable {
  private readonly lanes = new Map<string, Lane>();
  private readonly callers = new Map<string, CallerLanes>();
  private readonly toRefill = new Map<Backlog, Lane>();
  /** For each caller at its limit on lanes, the due triggers that could not be given a lane. */
  private readonly overflows = new Map<string, Spill>();
  private entryCount = 0;
  /** The latest time of any entry that was admitted. */
  private admittedThrough = 0;

  constructor(
    private readonly context: PartitionContext,
    private readonly replica: Replica,
    private readonly firing: FiringContext,
    private readonly onWaiting: (lane: Lane) => void,
    private readonly onWake: (lane: Lane) => void,
  ) {}

  get all(): Iterable<Lane> {
    return this.lanes.values();
  }

  get needsRefill(): boolean {
    return (
      this.toRefill.size > 0 ||
      [...this.overflows.keys()].some((caller) => this.hasSpareLanes(caller))
    );
  }

  find(lane: string): Lane | undefined {
    return this.lanes.get(lane);
  }

  lanesOf(caller: string, queue: string): Lane[] {
    const lanes = this.callers.get(caller)?.lanes.values() ?? [];
    return [...lanes].filter(({ name }) => name.queue === queue);
  }

  openBreakersOf(caller: string): OpenBreaker[] {
    const { clock, clockCheck } = this.context;
    const [now, monotonicNow] = [clockCheck.now(), clock.monotonic()];
    const instantOf = (moment: number): number => now + Math.round(moment - monotonicNow);
    const open = new Map<string, OpenBreaker>();
    for (const { breaker, name } of this.callers.get(caller)?.lanes.values() ?? []) {
      const { openSince, nextProbeAt } = breaker;
      if (openSince === undefined) continue;
      open.set(name.destination, {
        destination: name.destination,
        openSince: instantOf(openSince),
        nextProbeAt:
          nextProbeAt === undefined ? null : instantOf(Math.max(nextProbeAt, monotonicNow)),
      });
    }
    return [...open.values()];
  }

  /** Takes a trigger that has come due. */
  admit(entry: TimerEntry): void {
    this.admittedThrough = Math.max(this.admittedThrough, entry.at);
    const lane = this.lanes.get(entry.lane) ?? this.openWithinLimit(entry);
    if (!lane) return;
    const backlog = lane.backlogOf(entry.priority);
    const before = backlog.entries.length;
    if (entry.leadsGroup) backlog.leaveBehind(entry);
    else backlog.add(entry, this.backlogCapacity);
    this.entryCount += backlog.entries.length - before;
    if (backlog.needsRefill) this.toRefill.set(backlog, lane);
    this.onWaiting(lane);
  }

  /** Takes an entry out of its lane, to fire it. */
  take(lane: Lane, entry: IndexEntry): void {
    const backlog = lane.backlogOf(entry.priority);
    const before = backlog.entries.length;
    backlog.take(entry);
    this.entryCount -= before - backlog.entries.length;
    if (backlog.needsRefill) this.toRefill.set(backlog, lane);
  }

  remove(lane: Lane, backlog: Backlog, entries: ReadonlySet<IndexEntry>): void {
    const before = backlog.entries.length;
    backlog.entries = backlog.entries.filter((entry) => !entries.has(entry));
    this.entryCount -= before - backlog.entries.length;
    if (backlog.needsRefill) this.toRefill.set(backlog, lane);
  }

  putBack(lane: Lane, entry: IndexEntry): void {
    lane.backlogOf(entry.priority).entries.unshift(entry);
    this.entryCount++;
  }

  /**
   * The lane of a lease. It is opened even past the limit on lanes, since leases have their own.
   */
  laneOf(entry: IndexEntry): Lane {
    return this.lanes.get(entry.lane) ?? this.open(entry.lane);
  }

  covers(entry: IndexEntry): boolean {
    if (this.overflows.get(parseLane(entry.lane).caller)?.covers(entry)) return true;
    return this.lanes.get(entry.lane)?.backlogOf(entry.priority).covers(entry) ?? false;
  }

  /** Reads spilled entries back from the store, where memory has room for them again. */
  async refill(): Promise<void> {
    this.replica.rows.assertBetweenFrames('refill the lanes');
    if (!this.needsRefill) return;
    await this.replica.flushFor('lane', this.admittedThrough);
    for (const [caller, overflow] of [...this.overflows]) {
      if (this.hasSpareLanes(caller)) await this.findOverflow(caller, overflow);
    }
    const count = this.backlogCapacity;
    const share = Math.max(
      Math.min(count, SMALLEST_BACKLOG),
      Math.floor(count / this.toRefill.size),
    );
    const refills = [...this.toRefill].map(async ([backlog, lane]) => {
      if (!backlog.needsRefill) return;
      await backlog.refill(this.replica, share);
      this.entryCount += backlog.entries.length;
      this.onWaiting(lane);
    });
    this.toRefill.clear();
    await Promise.all(refills);
  }

  /** Drops a lane that has nothing to do, if it has been idle for long or its caller has many. */
  dropIfIdle(lane: Lane, monotonicNow: number): void {
    if (lane.inFlight > 0 || lane.isWaiting) lane.usedAt = monotonicNow;
    else if (monotonicNow - lane.usedAt > KEEP_IDLE_MS || !this.hasSpareLanes(lane.name.caller))
      this.drop(lane);
  }

  close(): void {
    // They all leave the line first, or the room of one would be given to the next.
    for (const lane of this.lanes.values()) lane.budget?.forget(lane);
    for (const lane of this.lanes.values()) this.drop(lane);
  }

  private get backlogCapacity(): number {
    const { batching, maxTimers } = this.context.settings;
    return this.entryCount < maxTimers
      ? batching.pageRows
      : Math.min(batching.pageRows, SMALLEST_BACKLOG);
  }

  /**
   * Whether a caller uses at most half of its lanes, so that a search of its overflow can open
   * many.
   */
  private hasSpareLanes(caller: string): boolean {
    return this.laneCountOf(caller) <= this.context.settings.batching.lanesPerCaller / 2;
  }

  private laneCountOf(caller: string): number {
    return this.callers.get(caller)?.lanes.size ?? 0;
  }

  private openWithinLimit(entry: IndexEntry): Lane | undefined {
    const { caller } = parseLane(entry.lane);
    if (this.laneCountOf(caller) < this.context.settings.batching.lanesPerCaller) {
      return this.open(entry.lane);
    }
    const overflow = this.overflows.get(caller) ?? new Spill('due');
    this.overflows.set(caller, overflow);
    overflow.add(entry);
    return undefined;
  }

  /** Reads the next page of the overflow, and admits the triggers in it that are this caller's. */
  private async findOverflow(caller: string, overflow: Spill): Promise<void> {
    const { settings } = this.context;
    // Without a flush, the page would have triggers that have since fired, and open lanes for them.
    await this.replica.flush();
    const page = await overflow.take(this.replica, settings.batching.pageRows);
    if (overflow.isEmpty) this.overflows.delete(caller);

    for (const entry of page.filter(({ lane }) => lane.startsWith(`${caller} `))) {
      if (!this.lanes.get(entry.lane)?.backlogOf(entry.priority).covers(entry)) this.admit(entry);
    }
  }

  private open(key: string): Lane {
    const { clock, clockCheck, topics } = this.context;
    const { destinations, policies } = this.firing;
    const name = parseLane(key);
    const caller: CallerLanes = this.callers.get(name.caller) ?? {
      lanes: new Map(),
      turns: [],
      loads: noLoads(),
    };
    // The first windows of all partitions add up to what one dispatcher may send for the caller.
    const calls = policies.caller(name.caller)?.maxConcurrentCalls ?? 0;
    const firstWindow = Math.max(SMALLEST_FIRST_WINDOW, Math.ceil(calls / topics.partitionCount));

    const hold = new HoldTracker(clockCheck.now());
    const destination = destinations.acquire(name);
    const lane = new Lane(key, name, caller, destination, hold, firstWindow, this.onWake);
    destination.lanes.add(lane);
    lane.usedAt = clock.monotonic();
    this.callers.set(name.caller, caller);
    caller.lanes.set(key, lane);
    this.lanes.set(key, lane);
    return lane;
  }

  private drop(lane: Lane): void {
    const { caller, key, name } = lane;
    if (this.lanes.get(key) !== lane) return;
    this.lanes.delete(key);
    caller.lanes.delete(key);
    if (caller.lanes.size === 0) this.callers.delete(name.caller);
    this.firing.destinations.release(lane);
    lane.budget?.forget(lane);
    lane.unbook();
  }
}
