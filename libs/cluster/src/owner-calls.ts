import type { Rejection, Trigger, Verdict } from '@tocsin/domain';
import type { Context } from '@tocsin/journal';
import { sleep } from '@tocsin/system';
import { OwnerLine } from './owner-line';
import type { AskOwner, Enquiry, Findings } from './owner-questions';

/** These keep a question and its answer to a few megabytes. */
const MAX_LOOK_UPS = 50;
const MAX_SEQUENCES = 5000;

interface Reply extends Findings {
  readonly address: string;
}

interface Batch {
  inboxOffset: number;
  readonly sequences: number[];
  readonly lookUps: Enquiry['lookUps'][number][];
  readonly reply: Promise<Reply | undefined>;
}

/** Gathers what is asked of each owner in one turn of the event loop into one call. */
export class OwnerCalls {
  private readonly line: OwnerLine;
  private readonly batches = new Map<number, Batch>();

  constructor(
    private readonly context: Context,
    private readonly writerId: string,
    ask: AskOwner,
    signal: AbortSignal,
  ) {
    this.line = new OwnerLine(context, ask, signal);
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
      const { writerId } = this;
      return this.send({ type: 'Enquiry', partition, writerId, sequences, inboxOffset, lookUps });
    });
    const batch: Batch = { inboxOffset: 0, sequences: [], lookUps: [], reply };
    this.batches.set(partition, batch);
    return batch;
  }

  private async send(enquiry: Enquiry): Promise<Reply | undefined> {
    const reply = await this.line.call(enquiry);
    return reply?.answer.type === 'Findings'
      ? { ...reply.answer, address: reply.address }
      : undefined;
  }
}
