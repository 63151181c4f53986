import { whyNotResumable } from '@tocsin/journal';
import { ifAvailable, type LogRecord, persist, RecordFeed } from '@tocsin/log';
import type { Context } from '@tocsin/runtime';
import { Notifier, type OneAtATime, sleep, sleepToNextTick } from '@tocsin/system';
import { batchOf, type HistoryStoreApi } from './history-store';
import type { HistoryCheckpoint, Retentions } from './partition-history';

const MAX_BATCH_BYTES = 2 * 1024 * 1024;
/** Frames gather this long, so that most triggers fire and end within one batch. */
const GATHER_MS = 200;
/** History gives way to firing and registering until it is this far behind. */
const GIVE_WAY_UP_TO_MS = 5 * 60_000;
const LOOK_EVERY_MS = 1000;
const MAX_FORGET_PAUSE_MS = 60_000;
/** History that is no further behind than this may take a partition over. */
const WARM_WITHIN_MS = 10_000;

export interface FollowerContext extends Context {
  readonly historyStore: HistoryStoreApi;
  /** Sends one batch at a time to the store's thread, so that a query waits for one at most. */
  readonly batches: OneAtATime;
  readonly retentions: Retentions;
  readonly areCoresShort: () => boolean;
}

/** Keeps one partition's history up with its journal, until the signal aborts or something fails. */
export class HistoryFollower {
  checkpoint: HistoryCheckpoint | undefined;
  private journalEnd = 0;
  /** Every event that was journaled before this moment is in history. */
  private currentAt = 0;
  private sighting: { readonly end: number; readonly askedAt: number } | undefined;
  private forgetAt = 0;
  private readonly notifier = new Notifier();

  constructor(
    private readonly context: FollowerContext,
    readonly partition: number,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', this.notifier.notify);
  }

  get isComplete(): boolean {
    const { checkpoint } = this;
    return !!checkpoint && !checkpoint.restoring && checkpoint.offset >= checkpoint.completeAt;
  }

  get isWarm(): boolean {
    return this.isComplete && this.lagMs <= WARM_WITHIN_MS;
  }

  get lagMs(): number {
    return Math.max(0, this.context.clockCheck.now() - this.currentAt);
  }

  get lagRecords(): number {
    return Math.max(0, this.journalEnd - (this.checkpoint?.offset ?? 0));
  }

  async run(): Promise<void> {
    const { batches, clock, historyStore, log, topics } = this.context;
    const { partition, signal } = this;
    let checkpoint = (this.checkpoint = await this.findStartingPoint());
    const cursor = log.follow(topics.journal(partition), checkpoint.offset);
    const feed = new RecordFeed(cursor, this.notifier.notify);
    this.keepLooking().catch(this.context.fail);
    try {
      while (!signal.aborted) {
        await this.giveWay();
        const { records, isFull } = await this.gather(feed);
        const last = records.at(-1);
        if (last) {
          const from = checkpoint;
          checkpoint = await batches.run(() =>
            historyStore.project(partition, from, batchOf(records)),
          );
          this.checkpoint = checkpoint;
          this.currentAt = Math.max(this.currentAt, last.appendedAt);
          this.noteProgress();
        }
        if (clock.monotonic() >= this.forgetAt) await this.forget();
        if (!last) await this.notifier.wait(clock, this.forgetAt - clock.monotonic());
        if (!isFull && this.isComplete) await sleepToNextTick(clock, GATHER_MS, signal);
      }
    } finally {
      feed.close();
    }
  }

  private async giveWay(): Promise<void> {
    const { areCoresShort, clock, retentions } = this.context;
    // The journal may be trimmed once it is as old as history's retention, so stay well within that.
    const upToMs = Math.min(GIVE_WAY_UP_TO_MS, retentions.history / 4);
    while (areCoresShort() && this.lagMs < upToMs && !this.signal.aborted) {
      await sleepToNextTick(clock, GATHER_MS, this.signal);
    }
  }

  /**
   * Takes what has been fetched. The feed delivers that one turn of the event loop after a peek.
   */
  private async gather(feed: RecordFeed): Promise<{ records: LogRecord[]; isFull: boolean }> {
    const records: LogRecord[] = [];
    let bytes = 0;
    while (bytes < MAX_BATCH_BYTES) {
      if (!feed.peek()) await sleep(this.context.clock, 0);
      const record = feed.peek();
      if (!record) break;
      records.push(record);
      bytes += record.value.length;
      feed.advance();
    }
    return { records, isFull: bytes >= MAX_BATCH_BYTES / 4 };
  }

  private async findStartingPoint(): Promise<HistoryCheckpoint> {
    const { clock, historyStore, log, logger, topics } = this.context;
    const { partition, signal } = this;
    const journal = topics.journal(partition);
    const saved = await historyStore.checkpoint(partition);
    const start = await persist(clock, signal, () => log.startOffset(journal));
    const askedAt = clock.now();
    const end = await persist(clock, signal, () => log.endOffset(journal));
    this.journalEnd = end;
    const reason =
      saved && (await whyNotResumable({ log, clock }, journal, saved, { start, end }, signal));
    if (reason) logger.warn({ partition, reason }, 'History cannot be used; rebuilding it');

    const checkpoint = saved && !reason ? saved : await historyStore.begin(partition, start, end);
    for (let after: string | undefined = ''; after !== undefined;) {
      after = await historyStore.recount(partition, after);
      signal.throwIfAborted();
    }
    this.currentAt = checkpoint.offset >= end ? askedAt : checkpoint.at;
    return checkpoint;
  }

  /**
   * Polls the journal's end, since with no new records nothing else shows that history is current.
   */
  private async keepLooking(): Promise<void> {
    const { clock, clockCheck, log, topics } = this.context;
    for (;;) {
      await sleepToNextTick(clock, LOOK_EVERY_MS, this.signal);
      if (this.signal.aborted) return;
      const askedAt = clockCheck.now();
      const end = await ifAvailable(log.endOffset(topics.journal(this.partition)));
      if (end === undefined) continue;
      this.journalEnd = end;
      this.sighting ??= { end, askedAt };
      this.noteProgress();
    }
  }

  private noteProgress(): void {
    if (!this.sighting || (this.checkpoint?.offset ?? 0) < this.sighting.end) return;
    this.currentAt = Math.max(this.currentAt, this.sighting.askedAt);
    this.sighting = undefined;
  }

  /**
   * Retention goes by the journal's time, not the clock's. Otherwise a rebuild would forget an old
   * dead letter before it reached the event that replayed it.
   */
  private async forget(): Promise<void> {
    const { batches, clock, clockCheck, historyStore, retentions } = this.context;
    const now = Math.min(this.currentAt, clockCheck.now());
    const hasMore = await batches.run(() => historyStore.forget(this.partition, retentions, now));
    const shortestMs = Math.max(LOOK_EVERY_MS, Math.min(...Object.values(retentions)));
    this.forgetAt = clock.monotonic() + (hasMore ? 0 : Math.min(shortestMs, MAX_FORGET_PAUSE_MS));
  }
}
