import {
  indexEntriesOf,
  type IndexEntry,
  entryOn,
  isStalled,
  keyOf,
  type Row,
} from '@tocsin/domain';
import { FULL_FRAME_BYTES, rowCodec } from '@tocsin/formats';
import type { PartitionContext } from '../partition-context';
import type { Replica } from '../replica/replica';
import type { TimerService } from './timer-service';

const WALK_EVERY_MS = 60 * 60 * 1000;
const PAGE_EVERY_MS = 250;

/** Walks every row, slowly, for any that nothing would ever act on. Each one that it finds is a bug. */
export class Reconciler {
  private lastKey = '';
  private nextPageAt: number;

  constructor(
    private readonly context: PartitionContext,
    private readonly replica: Replica,
    private readonly timerService: TimerService,
  ) {
    // A random start, so that partitions which were taken over together are not all checked at
    // once.
    const share = (1 + context.random.fraction()) / 2;
    this.nextPageAt = context.clock.monotonic() + WALK_EVERY_MS * share;
  }

  get dueInMs(): number {
    return this.nextPageAt - this.context.clock.monotonic();
  }

  async step(): Promise<void> {
    if (this.dueInMs > 0) return;
    const { clock, logger, settings, store } = this.context;
    await this.replica.flush();
    const limit = { count: settings.batching.pageRows, bytes: FULL_FRAME_BYTES };
    const { rows: page } = await store.rowsAfter(this.lastKey, limit);
    const rows = page.map(({ value }) => rowCodec.decode(value));
    const entries = rows.flatMap((row) => indexEntriesOf(row, keyOf(row)));

    const unindexed = new Set(await store.restoreEntries(entries));
    const now = clock.now();
    const lost = entries.filter(
      (entry) => unindexed.has(entry) || this.timerService.hasLost(entry, now),
    );
    lost.push(...(await this.wakesForStalled(rows)));
    for (const entry of lost) this.timerService.arm(entry);
    if (lost.length > 0) {
      const fields = { alarm: 'reconciler', count: lost.length, first: lost[0] };
      logger.error(fields, 'Re-armed rows that no timer or lease covered. Please report this bug.');
    }

    this.lastKey = page.at(-1)?.key ?? '';
    this.nextPageAt = clock.monotonic() + (page.length > 0 ? PAGE_EVERY_MS : WALK_EVERY_MS);
  }

  /**
   * Entries that wake the stalled schedules. A schedule with no time to wake is in no index: it
   * relies on one of its runs, so that run has to exist.
   */
  private async wakesForStalled(found: readonly Row[]): Promise<IndexEntry[]> {
    const { rows } = this.replica;
    const schedules = found.filter((row) => row.type === 'Schedule');
    const stalled = await rows.read(schedules, (schedule) => isStalled(rows, schedule));
    return schedules
      .filter((_, index) => stalled[index])
      .map((row) => entryOn('asleep', 0, keyOf(row)));
  }
}
