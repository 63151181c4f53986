import type { Rejection, Trigger, Verdict } from '@tocsin/domain';
import type { Context } from '@tocsin/journal';
import { backoffMs, sleep, within } from '@tocsin/system';
import { OwnerDirectory } from './owner-directory';
import { type Answer, ANSWER_WITHIN_MS, type AskOwner, type Question } from './owner-questions';

/** These keep a question and its answer to a few megabytes. */
const MAX_LOOK_UPS = 50;
const MAX_SEQUENCES = 5000;

interface Reply extends Answer {
  readonly address: string;
}

interface Batch {
  inboxOffset: number;
  readonly sequences: number[];
  readonly lookUps: Question['lookUps'][number][];
  readonly reply: Promise<Reply | undefined>;
}

/** Gathers what is asked of each owner in one turn of the event loop into one call. */
export class OwnerCalls {
  private readonly directory: OwnerDirectory;
  private readonly batches = new Map<number, Batch>();

  constructor(
    private readonly context: Context,
    private readonly writerId: string,
    private readonly ask: AskOwner,
    private readonly signal: AbortSignal,
  ) {
    this.directory = new OwnerDirectory(context, signal);
  }

  /** The verdicts on inputs of the inbox frame at `offset`, with a hole for each that did not come. */
  async verdicts(
    partition: number,
    offset: number,
    sequences: number[],
  ): Promise<readonly (Verdict | null)[]> {
    const batch = this.openBatch(partition);
    const first = batch.sequences.length;
    batch.sequences.push(...sequences);
    batch.inboxOffset = Math.max(batch.inboxOffset, offset + 1);
    return (await batch.reply)?.verdicts.slice(first, first + sequences.length) ?? [];
  }

  /** Null if there is no such trigger, and undefined if no owner answered. */
  async lookUp(
    partition: number,
    caller: string,
    triggerId: string,
  ): Promise<Trigger | Rejection | null | undefined> {
    const batch = this.openBatch(partition);
    const index = batch.lookUps.push({ caller, triggerId }) - 1;
    return (await batch.reply)?.found[index];
  }

  owner(partition: number): Promise<{ address: string; epoch: number } | undefined> {
    return this.openBatch(partition).reply;
  }

  private openBatch(partition: number): Batch {
    const open = this.batches.get(partition);
    if (open && open.lookUps.length < MAX_LOOK_UPS && open.sequences.length < MAX_SEQUENCES) {
      return open;
    }
    const reply = sleep(this.context.clock, 0).then(() => {
      if (this.batches.get(partition) === batch) this.batches.delete(partition);
      const { inboxOffset, sequences, lookUps } = batch;
      return this.call({ partition, writerId: this.writerId, sequences, inboxOffset, lookUps });
    });
    const batch: Batch = { inboxOffset: 0, sequences: [], lookUps: [], reply };
    this.batches.set(partition, batch);
    return batch;
  }

  /** Follows the partition from owner to owner for as long as a caller can be kept waiting. */
  private async call(question: Question): Promise<Reply | undefined> {
    const { clock } = this.context;
    const giveUpAt = clock.monotonic() + ANSWER_WITHIN_MS;
    const leftMs = (): number => giveUpAt - clock.monotonic();
    for (let failures = 0; leftMs() > 0 && !this.signal.aborted; failures++) {
      const reply = await within(clock, leftMs(), this.callOnce(question));
      if (reply) return reply;
      this.directory.doubt(question.partition);
      await sleep(clock, Math.min(backoffMs(failures, 10, 250), leftMs()));
    }
    return undefined;
  }

  private async callOnce(question: Question): Promise<Reply | undefined> {
    const address = await this.directory.addressOf(question.partition);
    if (address === undefined) return undefined;
    const answer = await this.ask(address, question);
    return answer && { ...answer, address };
  }
}
