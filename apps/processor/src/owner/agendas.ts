import {
  type AgendaEntry,
  agendaEntryOf,
  type AgendaName,
  type Change,
  type Chore,
  retentionMsOf,
} from '@tocsin/domain';
import type { PartitionContext } from '../partition-context';
import type { Replica } from '../replica/replica';
import type { FrameDraft } from './frame-draft';
import { Leases } from './leases';
import { Timers } from './timers';

/** Triggers due within one tick share a frame. A shorter tick is more punctual and costs more CPU. */
const FIRING_TICK_MS = 10;
const FORGETTING_TICK_MS = 1000;

type TimedAgenda = Exclude<AgendaName, 'leased'>;

/** Turns the passing of time into commands: fire this, expire that, forget the other. */
export class Agendas {
  private readonly leases: Leases;
  private readonly timers: Record<TimedAgenda, Timers>;
  private readonly retentions: readonly Timers[];
  private expiredThrough = -Infinity;

  constructor(
    private readonly context: PartitionContext,
    private readonly replica: Replica,
  ) {
    const { batching, maxInFlight, maxTimers, retention } = context.settings;
    const now = context.clock.now();
    const forgetting = (agenda: TimedAgenda): Timers => {
      const delayMs = retentionMsOf(agenda, retention);
      const capacity = 2 * batching.pageRows;
      return new Timers({ agenda, delayMs, tickMs: FORGETTING_TICK_MS, capacity }, now);
    };
    this.leases = new Leases(maxInFlight);
    this.timers = {
      due: new Timers(
        { agenda: 'due', delayMs: 0, tickMs: FIRING_TICK_MS, capacity: maxTimers },
        now,
      ),
      ended: forgetting('ended'),
      dead: forgetting('dead'),
      writers: forgetting('writers'),
    };
    this.retentions = [this.timers.ended, this.timers.dead, this.timers.writers];
  }

  async load(): Promise<void> {
    await this.replica.flush();
    await this.leases.load(this.context.store);
  }

  readonly note = ({ key, row }: Change, eventBytes: number): void => {
    const entry = row && agendaEntryOf(row, key);
    if (entry?.agenda !== 'leased') this.leases.remove(key);
    if (entry) this.arm(entry, eventBytes);
  };

  arm(entry: AgendaEntry, bytes = 0): void {
    if (entry.agenda === 'leased') this.leases.add(entry.key, entry.at, bytes);
    else this.timers[entry.agenda].note(entry);
  }

  /** Whether nothing in memory would ever act on this entry. */
  hasLost(entry: AgendaEntry, now: number): boolean {
    if (entry.agenda === 'leased') return !this.leases.has(entry.key);
    return this.timers[entry.agenda].hasPassed(entry, now);
  }

  /** When there will be a chore, or a sweep to make. Leases are looked at when the log is. */
  wakeAt(now: number): number {
    const { due } = this.timers;
    if ([due, ...this.retentions].some((timers) => timers.needsSweep(now))) return now;
    const waiting = this.leases.room > 0 ? [due, ...this.retentions] : this.retentions;
    return Math.min(...waiting.map((timers) => timers.wakeAt));
  }

  async sweep(): Promise<void> {
    const { clock, settings, store } = this.context;
    const now = clock.now();
    for (const timers of [this.timers.due, ...this.retentions]) {
      if (!timers.needsSweep(now)) continue;
      await this.replica.flush();
      await timers.sweep(store, now, settings.batching.pageRows);
    }
  }

  /** Expires the leases that ended by a moment, which moves on about once a second. */
  async expireLeases(draft: FrameDraft, endedBy: number): Promise<void> {
    if (endedBy === this.expiredThrough) return;
    const keys = this.leases.endedBy(endedBy);
    const count = await draft.run(keys.map((key) => ({ type: 'ExpireLease', key })));
    if (count === keys.length) this.expiredThrough = endedBy;
  }

  async fireAndForget(draft: FrameDraft): Promise<void> {
    await this.runChores(draft, this.timers.due, 'FireTrigger', this.leases.room);
    for (const timers of this.retentions)
      await this.runChores(draft, timers, 'ForgetRow', Infinity);
  }

  private async runChores(
    draft: FrameDraft,
    timers: Timers,
    type: Chore['type'],
    room: number,
  ): Promise<void> {
    const count = Math.min(room, this.context.settings.batching.frameCommands);
    const entries = timers.take(draft.when.now, count);
    if (entries.length === 0) return;
    const done = await draft.run(entries.map(({ key }) => ({ type, key })));
    timers.putBack(entries.slice(done));
  }
}
