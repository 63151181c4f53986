import type { Outcome, TagOutcome } from '@tocsin/cluster';
import type { CallerInput, TriggerInput } from '@tocsin/domain';
import type { Random } from '@tocsin/system';
import type { Entrance } from '../triggers/entrance';
import type { IntakeBatch, IntakeRecord } from './intake-batch';

const JOB_ID_BYTES = 12;
const UNDECIDED = { type: 'Undecided' } as const;

/** Keeps what one record comes to, for the transport to write. Nobody waits for a verdict on it. */
export class RecordEntrance implements Entrance {
  readonly inputs: CallerInput[] = [];

  constructor(
    private readonly batch: IntakeBatch,
    private readonly record: IntakeRecord,
    private readonly random: Random,
  ) {}

  acceptedAt(): number {
    return this.record.acceptedAt;
  }

  freeSlot(): number {
    return this.batch.freeSlotAt(this.record.offset);
  }

  /** The transport has done so since it read the record. */
  catchUp(): Promise<void> {
    return Promise.resolve();
  }

  submit(inputs: readonly TriggerInput[]): Promise<Outcome[]> {
    this.inputs.push(...inputs);
    return Promise.resolve(inputs.map(() => UNDECIDED));
  }

  /** A repeat gets another job id, which does no harm: owners drop it by its offset. */
  cancelTag(caller: string, tag: string): Promise<TagOutcome> {
    const jobId = this.random.bytes(JOB_ID_BYTES).toString('base64url');
    this.inputs.push({ type: 'CancelTag', caller, tag, jobId });
    return Promise.resolve(UNDECIDED);
  }
}
