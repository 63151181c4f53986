import {
  type AdvanceJob,
  ENTRIES_PER_OWN_PAGE,
  entryOn,
  isBulkChange,
  MAX_EVENT_BYTES_PER_ENTRY,
  rangeOf,
  rowAt,
} from '@tocsin/domain';
import { FULL_FRAME_BYTES } from '@tocsin/formats';
import type { PartitionContext } from '../partition-context';
import type { Replica } from '../replica/replica';
import type { FrameDraft } from '../replica/frame-draft';
import { BulkLines } from './bulk-lines';
import { nextPageOf } from './row-scan';

/** Even if every entry leads to the largest events, jobs take only half of a frame. */
const ENTRIES_PER_FRAME = FULL_FRAME_BYTES / 2 / MAX_EVENT_BYTES_PER_ENTRY;
/** A page costs a scan and events of its own, however few entries it has. */
const ENTRIES_PER_PAGE_AT_LEAST = 5;

/** Takes a partition's jobs forward in turn, by a bounded amount in each frame. */
export class Jobs {
  /** The keys of the jobs under way, in the order of their turns. */
  private readonly turns = new Set<string>();
  /**
   * New jobs, which need a flush before their first scan. Later scans need none, since no entry
   * joins a job's range after its start.
   */
  private readonly unflushed = new Set<string>();
  private readonly bulkLines = new BulkLines();
  private pages: AdvanceJob[] = [];

  constructor(
    private readonly context: PartitionContext,
    private readonly replica: Replica,
  ) {}

  get haveWork(): boolean {
    return this.turns.size > 0;
  }

  has(key: string): boolean {
    return this.turns.has(key) || this.bulkLines.has(key);
  }

  add(key: string): void {
    if (!this.turns.has(key)) this.unflushed.add(key);
    this.turns.add(key);
  }

  /** The job gets no turn until it is added again. */
  drop(key: string): void {
    this.turns.delete(key);
    const next = this.bulkLines.leave(key);
    if (next !== undefined) this.turns.add(next);
  }

  /** Takes over the jobs of the last owner. */
  async load(): Promise<void> {
    await this.replica.flush();
    for (const { key } of await this.context.store.scanIndex(entryOn('jobs'), Infinity, Infinity)) {
      this.turns.add(key);
    }
  }

  /** Reads the pages for the next frame. */
  async readAhead(): Promise<void> {
    this.replica.rows.assertBetweenFrames('read the pages of jobs');
    this.pages = [];
    let room = Math.min(ENTRIES_PER_FRAME, this.context.settings.batching.frameCommands);
    for (const key of this.turns) {
      room -= await this.addPageOf(key, room);
      if (room <= 0) return;
    }
  }

  async advance(draft: FrameDraft): Promise<void> {
    const pages = this.pages.splice(0);
    if (pages.length === 0) return;
    for (const { key, isLastPage } of pages.slice(0, await draft.run(pages))) {
      if (isLastPage) this.drop(key);
      else if (this.turns.delete(key)) this.turns.add(key);
    }
  }

  /** Returns how much of the frame's room the page takes. */
  private async addPageOf(key: string, room: number): Promise<number> {
    const { rows } = this.replica;
    const [job] = await rows.read([key], () => rowAt(rows, 'Job', key));
    const isNew = this.unflushed.delete(key);
    if (job?.endedAt !== null) {
      this.drop(key);
      return 0;
    }

    if (isBulkChange(job)) {
      if (!this.bulkLines.join(key, job.caller)) {
        this.turns.delete(key);
        return 0;
      }
      // Its page takes all of a frame's room, so it waits until it is first in line.
      if (this.pages.length === 0)
        this.pages.push(await nextPageOf(job, this.context, this.replica));
      return room;
    }
    const range = rangeOf(job);
    if (!range) {
      this.pages.push({ type: 'AdvanceJob', key, entries: [], isLastPage: false });
      return ENTRIES_PER_OWN_PAGE;
    }
    if (isNew) await this.replica.flushFor(range.after.index);
    const entries = await this.context.store.scanIndex(range.after, range.beforeAt, room);
    this.pages.push({ type: 'AdvanceJob', key, entries, isLastPage: entries.length < room });
    return Math.max(ENTRIES_PER_PAGE_AT_LEAST, entries.length);
  }
}
