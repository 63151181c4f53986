import {
  type Assignment,
  type Membership,
  OffsetOutOfRangeError,
  type Tenure,
  TenureEndedError,
} from '@tocsin/log';
import { sleep, within } from '@tocsin/system';
import type { Context } from './context';
import { JournalReader } from './journal-reader';

const REOPEN_AFTER_MS = 1000;

/** Reads one partition until the signal aborts, or the reader throws. */
export type ReadLoop = (reader: JournalReader, signal: AbortSignal) => Promise<void>;

/** Runs a loop for each journal partition that a group gives to this process. */
export class ReaderGroup {
  private readonly membership: Membership;
  private readonly readers = new Map<Tenure, AbortController>();
  private readonly loops = new Set<Promise<void>>();
  private stopping = false;

  constructor(
    private readonly context: Context,
    private readonly group: string,
    private readonly read: ReadLoop,
  ) {
    this.membership = context.log.join({
      group,
      topic: context.topics.journalTopic,
      standbys: 0,
      onAssignment: (assignment) => this.assign(assignment),
    });
  }

  /** Gives each loop up to `graceMs` to finish the batch that it has, and then leaves the group. */
  async stop(graceMs: number): Promise<void> {
    this.stopping = true;
    for (const reader of this.readers.values()) reader.abort();
    await within(this.context.clock, graceMs, Promise.all(this.loops));
    await this.membership.leave();
  }

  private assign({ active }: Assignment): void {
    if (this.stopping) return;
    for (const [tenure, reader] of this.readers) {
      if (active.includes(tenure)) continue;
      reader.abort();
      this.readers.delete(tenure);
    }
    for (const tenure of active) {
      if (this.readers.has(tenure)) continue;
      const reader = new AbortController();
      this.readers.set(tenure, reader);
      const loop = this.run(tenure, reader.signal).finally(() => this.loops.delete(loop));
      this.loops.add(loop);
    }
  }

  private async run(tenure: Tenure, signal: AbortSignal): Promise<void> {
    const { context, group } = this;
    for (;;) {
      let reader: JournalReader | undefined;
      try {
        reader = await JournalReader.open(context, group, tenure, signal);
        await this.read(reader, signal);
        return;
      } catch (error) {
        if (signal.aborted || error instanceof TenureEndedError) return;
        if (!(error instanceof OffsetOutOfRangeError)) {
          context.fail(error);
          return;
        }
        context.logger.error(
          { group, error },
          'The journal does not hold the position of a reader',
        );
      } finally {
        reader?.close();
      }
      await sleep(context.clock, REOPEN_AFTER_MS, signal);
    }
  }
}
