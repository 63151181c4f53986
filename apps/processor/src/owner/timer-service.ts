import {
  indexEntriesOf,
  type IndexEntry,
  type IndexName,
  type Command,
  type TimerCommand,
  entryOn,
  LEAD_MS,
  parseLane,
  retentionMsOf,
} from '@tocsin/domain';
import type { Lanes } from '../lanes/lanes';
import type { LeaseEnd } from '../lanes/leases';
import type { PartitionContext } from '../partition-context';
import type { Replica } from '../replica/replica';
import type { TimerEntry } from '../lanes/timer-groups';
import type { ChangeListener, FailureListener, FrameDraft } from '../replica/frame-draft';
import type { FailedDecisions } from './failed-decisions';
import { Jobs } from './jobs';
import { Timers } from './timers';

/**
 * Triggers due within one tick share a frame. The other half of the lead is for reaching a
 * dispatcher.
 */
const FIRING_TICK_MS = LEAD_MS / 2;
const EXPIRY_TICK_MS = 100;
const FORGETTING_TICK_MS = 1000;
/** The smallest timer group, as a share of a page. A smaller one is not worth a read of its own. */
const GROUP_SHARE_OF_PAGE = 0.05;
/** The most pages of overdue triggers that are passed to their lanes between two frames. */
const CATCH_UP_PAGES = 10;
/** With payloads of the usual size, this many wakes leave most of a frame for firing. */
const WAKES_PER_FRAME = 250;

type TimedIndex = Exclude<IndexName, 'lane' | 'leased' | 'jobs' | 'tag' | 'global'>;

/**
 * Keeps the timers of every index. It passes due triggers to their lanes, and runs the timer
 * commands that expire triggers and leases, wake schedules and forget rows.
 */
export class TimerService {
  readonly jobs: Jobs;
  private readonly timers: Record<TimedIndex, Timers>;
  private readonly everyTimers: readonly Timers[];
  private readonly retentions: readonly Timers[];
  /**
   * Triggers that need permits, which wait here until their exact time. A worker would start one at
   * once. A dispatcher would keep several and send them together, faster than the queue's rate.
   */
  private readonly early: TimerEntry[] = [];
  /** When the first of them is due. */
  private admitAt = Infinity;
  private expiredThrough = -Infinity;

  constructor(
    private readonly context: PartitionContext,
    private readonly replica: Replica,
    private readonly lanes: Lanes,
    private readonly failures: FailedDecisions,
  ) {
    const { batching, maxTimers, retention } = context.settings;
    const now = context.clock.now();
    const timers = (index: TimedIndex, tickMs: number, delayMs = 0): Timers =>
      new Timers({ index, delayMs, tickMs, capacity: 2 * batching.pageRows }, now);
    const minGroupSize = Math.max(2, batching.pageRows * GROUP_SHARE_OF_PAGE);
    const forgetting = (index: TimedIndex): Timers =>
      timers(index, FORGETTING_TICK_MS, retentionMsOf(index, retention));
    this.timers = {
      due: new Timers(
        { index: 'due', delayMs: 0, tickMs: FIRING_TICK_MS, capacity: maxTimers, minGroupSize },
        now,
      ),
      expiry: timers('expiry', EXPIRY_TICK_MS),
      asleep: timers('asleep', FIRING_TICK_MS),
      ended: forgetting('ended'),
      dead: forgetting('dead'),
      writers: forgetting('writers'),
    };
    this.jobs = new Jobs(context, replica);
    this.everyTimers = Object.values(this.timers);
    this.retentions = [this.timers.ended, this.timers.dead, this.timers.writers];
  }

  /** Takes over the last owner's leases and jobs. There are caps on them, so they all fit in memory. */
  async load(): Promise<void> {
    await this.replica.flush();
    for (const entry of await this.context.store.scanIndex(entryOn('leased'), Infinity, Infinity)) {
      this.arm(entry);
    }
    await this.jobs.load();
  }

  /** For a cluster that is no longer a region, and so runs every schedule that it has. */
  async wakeGlobalSchedules(): Promise<void> {
    for (const { key } of await this.context.store.scanIndex(
      entryOn('global'),
      Infinity,
      Infinity,
    )) {
      this.arm(entryOn('asleep', 0, key));
    }
  }

  readonly note: ChangeListener = ({ key, entries, event, eventBytes, command }) => {
    const [first] = entries;
    if (first?.index !== 'leased') this.lanes.endLease(key, leaseEndBy(command));
    if (first && event.type === 'TriggerReplayed') this.lanes.noteReplay(first);
    for (const entry of entries) {
      this.replica.noteEntry(entry);
      this.arm(entry, eventBytes);
    }
  };

  readonly noteFailure: FailureListener = (command, error, origin) => {
    this.failures.note(command, error, origin);
    if (command.type === 'AdvanceJob') this.jobs.drop(command.key);
  };

  /** `bytes` is the size of the event behind the entry, if that has just been decided. */
  arm(entry: IndexEntry, bytes?: number): void {
    const { table, leases } = this.lanes;
    if (entry.index === 'leased') {
      const issue = bytes === undefined ? undefined : { at: this.context.clock.now(), bytes };
      leases.add(table.laneOf(entry), entry, issue);
    } else if (entry.index === 'jobs') {
      this.jobs.add(entry.key);
    } else if (entry.index !== 'lane' && entry.index !== 'tag' && entry.index !== 'global') {
      this.timers[entry.index].note(entry);
    }
  }

  /** Whether nothing in memory would ever act on this entry. */
  hasLost(entry: IndexEntry, now: number): boolean {
    const { index } = entry;
    if (index === 'lane' || index === 'tag' || index === 'global' || this.failures.has(entry.key))
      return false;
    if (index === 'jobs') return !this.jobs.has(entry.key);
    if (index === 'leased') return !this.lanes.leases.has(entry.key);
    const hasPassed = this.timers[index].hasPassed(entry, now);
    if (index !== 'due') return hasPassed;
    return hasPassed && this.early.length === 0 && !this.lanes.table.covers(entry);
  }

  /**
   * When there will next be a timer command to run or a sweep to make. A row that cannot be
   * forgotten until `readThrough` moves is left out, since the log watch wakes the owner for that.
   */
  wakeAt(now: number, readThrough: number): number {
    const isDue =
      this.everyTimers.some((timers) => timers.needsSweep(now)) ||
      this.retentions.some((timers) => timers.wakeAt <= Math.min(now, readThrough));
    const { due, expiry, asleep } = this.timers;
    return isDue ? now : Math.min(due.wakeAt, this.admitAt, expiry.wakeAt, asleep.wakeAt);
  }

  /** The wait for the next firing if that is within one tick, and otherwise 0. */
  imminentFiringInMs(now: number): number {
    const inMs = this.timers.due.wakeAt - now;
    return inMs <= FIRING_TICK_MS ? Math.max(0, Math.min(inMs, this.admitAt - now)) : 0;
  }

  /** Reads ahead in each index, and lets the triggers that are due into their lanes. */
  async sweep(): Promise<void> {
    const { clockCheck } = this.context;
    const { due } = this.timers;
    const failed = this.failures.takeDue();
    if (failed.length > 0) await this.armAgain(failed);
    for (const timers of this.everyTimers) await this.sweepIfNeeded(timers);
    for (let pages = 1; clockCheck.trusted; pages++) {
      const now = clockCheck.now();
      this.admit([...this.early.splice(0), ...due.take(now, Infinity)], now);
      if (pages >= CATCH_UP_PAGES || !due.isBehind(now)) break;
      await this.sweepIfNeeded(due);
    }
  }

  /** Expires the leases that ended by a moment, which moves on about once a second. */
  async expireLeases(draft: FrameDraft, endedBy: number): Promise<void> {
    if (endedBy === this.expiredThrough) return;
    const keys = this.lanes.leases.endedBy(endedBy);
    const count = await draft.run(keys.map((key) => this.lanes.expiryOf(key)));
    if (count === keys.length) this.expiredThrough = endedBy;
  }

  /** Call it before firing. A large backlog fills every frame, and would leave no room for it. */
  wakeSchedules(draft: FrameDraft): Promise<void> {
    return this.runTimerCommands(
      draft,
      this.timers.asleep,
      'WakeSchedule',
      draft.when.now,
      WAKES_PER_FRAME,
    );
  }

  /**
   * Expires triggers, and forgets rows whose retention is over. A row is kept until the inbox has
   * been read past that moment, since a repeat of its request may be waiting there.
   */
  async expireAndForget(draft: FrameDraft, readThrough: number): Promise<void> {
    const { now } = draft.when;
    await this.runTimerCommands(draft, this.timers.expiry, 'ExpireTrigger', now);
    for (const timers of this.retentions) {
      await this.runTimerCommands(draft, timers, 'ForgetRow', Math.min(now, readThrough));
    }
  }

  private async armAgain(keys: readonly string[]): Promise<void> {
    const { rows } = this.replica;
    const entries = await rows.read(keys, (key) => {
      const row = rows.get(key);
      return row ? indexEntriesOf(row, key) : [];
    });
    for (const entry of entries.flat()) this.arm(entry);
  }

  private admit(entries: readonly TimerEntry[], now: number): void {
    const { lanes } = this;
    let last: { lane: string; needsPermits: boolean } | undefined;
    this.admitAt = Infinity;
    for (const entry of entries) {
      const { lane } = entry;
      if (lane !== last?.lane) last = { lane, needsPermits: lanes.needsPermits(parseLane(lane)) };
      if (last.needsPermits && entry.at + LEAD_MS > now) {
        this.early.push(entry);
        this.admitAt = Math.min(this.admitAt, entry.at + LEAD_MS);
      } else {
        lanes.table.admit(entry);
      }
    }
  }

  private async sweepIfNeeded(timers: Timers): Promise<void> {
    const { clockCheck, settings } = this.context;
    const now = clockCheck.now();
    if (!timers.needsSweep(now)) return;
    await this.replica.flushFor(timers.index);
    await timers.sweep(this.replica, now, settings.batching.pageRows);
  }

  private async runTimerCommands(
    draft: FrameDraft,
    timers: Timers,
    type: TimerCommand['type'],
    dueBy: number,
    limit = this.context.settings.batching.frameCommands,
  ): Promise<void> {
    const entries = timers.take(dueBy, limit);
    if (entries.length === 0) return;
    const done = await draft.run(entries.map(({ key }) => ({ type, key })));
    timers.putBack(entries.slice(done));
  }
}

function leaseEndBy(command: Command | undefined): LeaseEnd {
  return command?.type === 'RecordAttempt' || command?.type === 'HandBack' ? command : undefined;
}
