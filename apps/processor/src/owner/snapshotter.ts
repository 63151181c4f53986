import { FULL_FRAME_BYTES, pageFormat, type RestorePoint, rowCodec } from '@tocsin/formats';
import { ifAvailable } from '@tocsin/log';
import type { PartitionContext } from '../partition-context';
import type { Replica } from '../replica/replica';
import type { JournalWriter } from './journal-writer';

/** A snapshot is due when replaying would cost this many times as much as restoring. */
const JOURNAL_TO_STATE_RATIO = 3;
const TRY_AGAIN_AFTER_MS = 2000;
const MAX_RESTORE_POINTS = 128;

/** Copies a partition's rows forward into its journal, a page at a time between normal frames. */
export class Snapshotter {
  private underWay: { readonly point: RestorePoint; lastKey: string } | undefined;
  private confirmation: 'none' | 'awaited' | 'given' = 'none';
  private notBefore = -Infinity;
  private dueSince: number | undefined;

  constructor(
    private readonly context: PartitionContext,
    private readonly replica: Replica,
    private readonly writer: JournalWriter,
    private readonly confirmAssignment: () => Promise<boolean>,
    private readonly onConfirmed: () => void,
  ) {}

  get isUnderWay(): boolean {
    return this.underWay !== undefined;
  }

  /** For how long a snapshot has been due and not complete. */
  get overdueMs(): number {
    return this.dueSince === undefined ? 0 : this.context.clock.monotonic() - this.dueSince;
  }

  async step(): Promise<void> {
    if (!this.underWay) await this.startIfDue();
    if (!this.underWay) return;

    const { format, logger, settings, store } = this.context;
    await this.replica.flush();
    const limit = { count: settings.batching.pageRows, bytes: FULL_FRAME_BYTES };
    const found = await store.rowsAfter(this.underWay.lastKey, limit);
    const rows = pageFormat.newItems(format.version);
    for (const { key, value } of found.rows) {
      rowCodec.addToPage(rows, value);
      this.underWay.lastKey = key;
    }
    if (found.isCut) return this.writer.appendPage(rows, null);

    const { point } = this.underWay;
    await this.writer.appendPage(rows, await this.restorePointsWith(point));
    this.underWay = undefined;
    this.dueSince = undefined;
    logger.info(
      { offset: point.offset, bytes: this.replica.checkpoint.liveBytes },
      'Snapshot taken',
    );
  }

  private get isDue(): boolean {
    const { bytesSinceSnapshot, liveBytes } = this.replica.checkpoint;
    const { snapshotMinBytes } = this.context.settings;
    return bytesSinceSnapshot >= Math.max(snapshotMinBytes, JOURNAL_TO_STATE_RATIO * liveBytes);
  }

  /**
   * A snapshot starts with a claim. If the partition has been assigned to another process, that
   * claim would depose the new owner, so the assignment is confirmed first. The owner's loop goes on
   * while the group is asked, and the first step after the answer either uses it or drops it.
   */
  private async startIfDue(): Promise<void> {
    const { clock, clockCheck } = this.context;
    const { isDue } = this;
    const isConfirmed = this.confirmation === 'given';
    if (isConfirmed) this.confirmation = 'none';
    this.dueSince = isDue ? (this.dueSince ?? clock.monotonic()) : undefined;
    if (!isDue || !clockCheck.trusted) return;
    if (!isConfirmed) {
      this.askToConfirm();
      return;
    }

    await this.writer.claimAgain();
    const point = { offset: this.replica.checkpoint.fence.epoch, at: clockCheck.now() };
    this.underWay = { point, lastKey: '' };
  }

  private askToConfirm(): void {
    const { clock, fail } = this.context;
    if (this.confirmation === 'awaited' || clock.monotonic() < this.notBefore) return;
    this.confirmation = 'awaited';
    this.confirmAssignment().then((holds) => {
      this.confirmation = holds ? 'given' : 'none';
      if (holds) this.onConfirmed();
      else this.notBefore = clock.monotonic() + TRY_AGAIN_AFTER_MS;
    }, fail);
  }

  private async restorePointsWith(newest: RestorePoint): Promise<RestorePoint[]> {
    const { journal, log } = this.context;
    const start = (await ifAvailable(log.startOffset(journal))) ?? 0;
    const untrimmed = this.replica.checkpoint.restorePoints.filter(({ offset }) => offset >= start);
    return thinned([...untrimmed, newest]);
  }
}

/**
 * Over the limit, drops the point whose neighbours are closest. That only makes trimming coarser.
 */
function thinned(points: RestorePoint[]): RestorePoint[] {
  if (points.length <= MAX_RESTORE_POINTS) return points;
  const gapsMs = points.map(
    (_, index) => (points[index + 1]?.at ?? Infinity) - (points[index - 1]?.at ?? -Infinity),
  );
  return points.toSpliced(gapsMs.indexOf(Math.min(...gapsMs)), 1);
}
