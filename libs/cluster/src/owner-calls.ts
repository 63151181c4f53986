import type { AnyVerdict, Job } from '@tocsin/domain';
import type { Context } from '@tocsin/runtime';
import { sleep } from '@tocsin/system';
import { OwnerClient } from './owner-client';
import type {
  AskOwner,
  Enquiry,
  Findings,
  FoundRow,
  Listed,
  Listing,
  OpenBreakers,
  RowRef,
  Surveyed,
} from './owner-questions';

/** These keep a question and its answer to a few megabytes. */
const MAX_LOOK_UPS = 50;
const MAX_JOBS = 500;
const MAX_SEQUENCES = 5000;

interface Batch {
  inboxOffset: number;
  readonly sequences: number[];
  readonly lookUps: Enquiry['lookUps'][number][];
  readonly jobs: Enquiry['jobs'][number][];
  readonly reply: Promise<Findings | undefined>;
}

/** Gathers what is asked of each owner in one turn of the event loop into one call. */
export class OwnerCalls {
  readonly client: OwnerClient;
  private readonly batches = new Map<number, Batch>();

  constructor(
    private readonly context: Context,
    private readonly writerId: string,
    ask: AskOwner,
    signal: AbortSignal,
  ) {
    this.client = new OwnerClient(context, ask, signal);
  }

  /** The verdicts on inputs of the inbox frame at `offset`. One that did not come is left empty. */
  async verdicts(
    partition: number,
    offset: number,
    sequences: number[],
  ): Promise<readonly (AnyVerdict | null)[]> {
    const batch = this.openBatch(partition);
    const first = batch.sequences.length;
    batch.sequences.push(...sequences);
    batch.inboxOffset = Math.max(batch.inboxOffset, offset + 1);
    return (await batch.reply)?.verdicts.slice(first, first + sequences.length) ?? [];
  }

  /** Waits for the owner to apply the inbox frame at `offset`. False if it did not say so in time. */
  async hasApplied(partition: number, offset: number): Promise<boolean> {
    const batch = this.openBatch(partition);
    batch.inboxOffset = Math.max(batch.inboxOffset, offset + 1);
    return (await batch.reply) !== undefined;
  }

  /** Null if there is no such row, and undefined if no owner answered. */
  async lookUp(
    partition: number,
    caller: string,
    ref: RowRef,
  ): Promise<FoundRow | null | undefined> {
    const batch = this.openBatch(partition);
    const index = batch.lookUps.push({ caller, ref }) - 1;
    const findings = await batch.reply;
    const [row, handBackReason] = [findings?.found[index], findings?.handBackReasons?.[index]];
    const waitingFor = findings?.waitCauses?.[index];
    if (row?.type !== 'Trigger') return row;
    return { ...row, ...(handBackReason && { handBackReason }), ...(waitingFor && { waitingFor }) };
  }

  /** The job that the inbox frame at `offset` asked for. Null if refused, undefined if no owner answered. */
  async job(
    partition: number,
    offset: number,
    { caller, jobId }: Enquiry['jobs'][number],
  ): Promise<Job | null | undefined> {
    const batch = this.openBatch(partition);
    const index = batch.jobs.push({ caller, jobId }) - 1;
    batch.inboxOffset = Math.max(batch.inboxOffset, offset + 1);
    return (await batch.reply)?.jobs[index];
  }

  async list(listing: Listing): Promise<Listed | undefined> {
    const answer = (await this.client.call(listing))?.answer;
    return answer?.type === 'Listed' ? answer : undefined;
  }

  async survey(partition: number): Promise<(Surveyed & { address: string }) | undefined> {
    const reply = await this.client.call({ type: 'Survey', partition });
    return reply?.answer.type === 'Surveyed'
      ? { ...reply.answer, address: reply.address }
      : undefined;
  }

  async breakers(partition: number, caller: string): Promise<OpenBreakers | undefined> {
    const answer = (await this.client.call({ type: 'BreakerCheck', partition, caller }))?.answer;
    return answer?.type === 'OpenBreakers' ? answer : undefined;
  }

  private openBatch(partition: number): Batch {
    const open = this.batches.get(partition);
    if (open && hasRoom(open)) return open;
    const reply = sleep(this.context.clock, 0).then(() => {
      if (this.batches.get(partition) === batch) this.batches.delete(partition);
      const { inboxOffset, sequences, lookUps, jobs } = batch;
      const { writerId } = this;
      return this.send({
        type: 'Enquiry',
        partition,
        writerId,
        sequences,
        inboxOffset,
        lookUps,
        jobs,
      });
    });
    const batch: Batch = { inboxOffset: 0, sequences: [], lookUps: [], jobs: [], reply };
    this.batches.set(partition, batch);
    return batch;
  }

  private async send(enquiry: Enquiry): Promise<Findings | undefined> {
    const answer = (await this.client.call(enquiry))?.answer;
    return answer?.type === 'Findings' ? answer : undefined;
  }
}

function hasRoom({ lookUps, sequences, jobs }: Batch): boolean {
  return (
    lookUps.length < MAX_LOOK_UPS && sequences.length < MAX_SEQUENCES && jobs.length < MAX_JOBS
  );
}
