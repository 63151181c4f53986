import {
  type IndexEntry,
  type AttemptResult,
  isDestinationFault,
  isPullDestination,
  type LaneName,
} from '@tocsin/domain';
import { Backlog } from './backlog';
import type { Breaker } from './breaker';
import type { Booking, CallBudget } from './call-budget';
import type { Destination } from './destinations';
import type { HoldTracker } from './hold-tracker';

/** An attempt that starts later than this after it was issued has queued in its dispatcher. */
const PROMPT_START_MS = 2000;

/** A lane that nobody pulls reminds its queue's home less and less often, down to this. */
const LONGEST_REMINDER_MS = 15_000;

/** Who makes a lane's attempts. Each has its own room for leases, since a job can take hours. */
export type Taker = 'dispatchers' | 'workers';

export const noLoads = (): Record<Taker, number> => ({ dispatchers: 0, workers: 0 });

/** One caller's lanes in one partition. */
export interface CallerLanes {
  readonly lanes: Map<string, Lane>;
  /** Lanes that may have something to fire, in the order of their turns. */
  readonly turns: Lane[];
  readonly loads: Record<Taker, number>;
}

/**
 * The due triggers of one caller, queue and destination, and the window through which they leave.
 *
 * The window limits the lane's open leases, and adapts to how fast the destination is. It widens by
 * one for each attempt that started promptly and found the destination up. It narrows by one for each
 * attempt that had to queue in the dispatcher, or came back untried. So whatever cannot be sent soon
 * waits here, where it costs nothing and can still be cancelled.
 *
 * A lane that is pulled has no window, since workers ask only for what they can start.
 */
export class Lane {
  /** The weight of its open leases, and their number. */
  load = 0;
  inFlight = 0;
  isInTurn = false;
  /** When it last had a trigger or a lease, by the monotonic clock. */
  usedAt = 0;
  /** The budget that it last asked for room, and the room that it was given while it waited. */
  budget: CallBudget | undefined;
  booking: Booking | undefined;
  readonly taker: Taker;
  private window: number;
  private stirredAt = 0;
  private remindAt = 0;
  private peakLoad = 0;
  /** Highest priority first. */
  readonly backlogs: Backlog[] = [];

  constructor(
    readonly key: string,
    readonly name: LaneName,
    readonly caller: CallerLanes,
    readonly destination: Destination,
    /** When a paused queue or an open breaker last kept it from firing. */
    readonly hold: HoldTracker,
    private readonly firstWindow: number,
    private readonly onWake: (lane: Lane) => void,
  ) {
    this.taker = isPullDestination(name.destination) ? 'workers' : 'dispatchers';
    this.window = this.taker === 'workers' ? Infinity : firstWindow;
  }

  get breaker(): Breaker {
    return this.destination.breaker;
  }

  get isWaiting(): boolean {
    return this.front !== undefined;
  }

  /** The backlog that the next trigger must come from. */
  get front(): Backlog | undefined {
    return this.backlogs.find((backlog) => !backlog.isEmpty);
  }

  /** How many more attempts its window lets start. */
  get room(): number {
    return Math.max(0, this.window - this.load);
  }

  /** Has its owner look at it again, because of something that happened outside the owner's loop. */
  wake(): void {
    this.onWake(this);
  }

  /** After a time in which nothing was sent, the destination is given a little at first. */
  restart(): void {
    if (this.taker === 'dispatchers') this.window = 1;
  }

  /** Something has happened in it, so its reminders start again from the shortest wait. */
  stir(monotonicNow: number): void {
    this.stirredAt = this.remindAt = monotonicNow;
  }

  /** Whether it is time to tell its queue's home again that it waits, in case that news was lost. */
  takeReminder(monotonicNow: number): boolean {
    if (monotonicNow < this.remindAt) return false;
    this.remindAt = monotonicNow + Math.min(LONGEST_REMINDER_MS, monotonicNow - this.stirredAt);
    return true;
  }

  /** Gives back a booking that it cannot use. */
  unbook(): void {
    const { booking } = this;
    this.booking = undefined;
    booking?.budget.release(booking);
  }

  backlogOf(priority: number): Backlog {
    const known = this.backlogs.find((backlog) => backlog.priority === priority);
    if (known) return known;
    const backlog = new Backlog(priority);
    this.backlogs.push(backlog);
    this.backlogs.sort((a, b) => b.priority - a.priority);
    return backlog;
  }

  /** The last entry to have come that passes a test, from the highest priority that has one. */
  newest(test: (entry: IndexEntry) => boolean): IndexEntry | undefined {
    for (const backlog of this.backlogs) {
      const entry = backlog.newest(test);
      if (entry) return entry;
    }
    return undefined;
  }

  /** The entries that would leave next, as far as that is known without the store. */
  peek(count: number): IndexEntry[] {
    const entries: IndexEntry[] = [];
    for (const backlog of this.backlogs) {
      entries.push(...backlog.entries.slice(0, count - entries.length));
      if (backlog.hasSpilled) break;
    }
    return entries;
  }

  /**
   * Adjusts the window at the end of a lease. `issuedAt` is unknown for an earlier owner's lease.
   */
  adapt(result: AttemptResult | undefined, issuedAt: number | undefined): void {
    if (issuedAt === undefined) return;
    if (!result || result.startedAt - issuedAt > PROMPT_START_MS) {
      this.window = Math.max(1, this.window - 1);
    } else if (
      this.window < this.firstWindow ||
      (!isDestinationFault(result) && this.isWindowUsed)
    ) {
      this.window++;
    }
  }

  /** The window grows only if at least half of it has been in use. */
  private get isWindowUsed(): boolean {
    return this.window < 2 * this.peakLoad;
  }

  carry(weight: number): void {
    this.load += weight;
    this.caller.loads[this.taker] += weight;
    this.peakLoad = Math.max(this.peakLoad, this.load);
  }
}
