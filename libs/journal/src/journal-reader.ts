import { decodeJournalRecord, type EventFrame } from '@tocsin/formats';
import { persist, type Position, RecordFeed, type AssignedPartition } from '@tocsin/log';
import type { Context } from '@tocsin/runtime';
import { Notifier } from '@tocsin/system';
import { admit, type Fence, NO_CLAIM_YET } from './readers-rule';

/** A position that only moves past frames of no interest is stored this often. */
const IDLE_COMMIT_MS = 2000;
const MAX_BATCH_BYTES = 1_000_000;

export interface FrameAt {
  readonly offset: number;
  readonly frame: EventFrame;
}

/** Reads one partition's journal for a group, by the reader's rule, from the group's position. */
export class JournalReader {
  private readonly notifier = new Notifier();
  private readonly feed: RecordFeed;
  private committedOffset: number;
  private committedAt: number;
  /** The reader's loop may be waiting for the log for a long time yet, and needs no more records. */
  private readonly onAbort = (): void => {
    this.feed.close();
    this.notifier.notify();
  };

  private constructor(
    private readonly context: Context,
    private readonly assigned: AssignedPartition,
    private readonly signal: AbortSignal,
    private offset: number,
    private fence: Fence,
  ) {
    const cursor = context.log.follow(context.topics.journal(assigned.partition), offset);
    this.feed = new RecordFeed(cursor, this.notifier.notify);
    this.committedOffset = offset;
    this.committedAt = context.clock.monotonic();
    signal.addEventListener('abort', this.onAbort);
  }

  static async open(
    context: Context,
    group: string,
    assigned: AssignedPartition,
    signal: AbortSignal,
  ): Promise<JournalReader> {
    const { clock, log, logger, topics } = context;
    const journal = topics.journal(assigned.partition);
    const [position, start] = await persist(clock, signal, () =>
      Promise.all([log.position(group, journal), log.startOffset(journal)]),
    );
    if (position && position.offset >= start) {
      return new JournalReader(context, assigned, signal, position.offset, fenceIn(position));
    }
    if (position) {
      const fields = { group, ...journal, position: position.offset, start };
      logger.error(fields, 'The journal was trimmed past this reader; going on from its start');
    }
    return new JournalReader(context, assigned, signal, start, NO_CLAIM_YET);
  }

  get partition(): number {
    return this.assigned.partition;
  }

  /**
   * Waits for frames that count. Calling it says that the frames before are dealt with, so their
   * position may be committed from then on.
   */
  async next(): Promise<FrameAt[]> {
    const { clock } = this.context;
    for (;;) {
      const commitInMs =
        this.offset > this.committedOffset
          ? this.committedAt + IDLE_COMMIT_MS - clock.monotonic()
          : Infinity;
      if (commitInMs <= 0) await this.commit();
      this.signal.throwIfAborted();
      if (!this.feed.peek()) {
        await this.notifier.wait(clock, commitInMs);
        continue;
      }
      const frames = this.takeFrames();
      if (frames.length > 0) return frames;
    }
  }

  /** Stores the position after every frame returned so far. */
  async commit(): Promise<void> {
    const position = { offset: this.offset, metadata: metadataOf(this.fence) };
    await persist(this.context.clock, this.signal, () => this.assigned.commit(position));
    this.committedOffset = position.offset;
    this.committedAt = this.context.clock.monotonic();
  }

  close(): void {
    this.signal.removeEventListener('abort', this.onAbort);
    this.feed.close();
  }

  private takeFrames(): FrameAt[] {
    const frames: FrameAt[] = [];
    let bytes = 0;
    for (let next = this.feed.peek(); next && bytes < MAX_BATCH_BYTES; next = this.feed.peek()) {
      const { offset, value } = next;
      const record = decodeJournalRecord(value);
      const fence = record && admit(this.fence, record, offset);
      if (fence) this.fence = fence;
      if (fence && record.type === 'EventFrame') frames.push({ offset, frame: record });
      bytes += value.length;
      this.offset = offset + 1;
      this.feed.advance();
    }
    return frames;
  }
}

const metadataOf = ({ epoch, sequence }: Fence): string => `v1 ${epoch} ${sequence}`;

/** A position that an operator set by hand has no fence, so reading resumes at the next claim. */
function fenceIn({ metadata }: Position): Fence {
  const match = /^v1 (-?\d+) (\d+)$/.exec(metadata);
  return match ? { epoch: Number(match[1]), sequence: Number(match[2]) } : NO_CLAIM_YET;
}
