import type {
  Gateway,
  Lookup,
  Outcome,
  PartitionStatus,
  SourceWriter,
  TagOutcome,
} from '@tocsin/cluster';
import type { TriggerInput, TriggerRef } from '@tocsin/domain';

type Submission = readonly TriggerInput[];

/** Keeps what it is asked, and answers what the test has set. */
export class RecordingGateway implements Gateway {
  readonly submissions: Submission[] = [];
  readonly lookUps: { caller: string; ref: TriggerRef }[] = [];
  readonly tagCancels: { caller: string; tag: string }[] = [];
  /** Used up in order. After them, every input is `Registered`. */
  outcomes: Outcome[] = [];
  found: Lookup = { type: 'NotFound' };
  tagOutcome: TagOutcome = { type: 'TagCancelled', cancelled: 0, inFlight: 0 };

  submit(inputs: Submission): Promise<Outcome[]> {
    this.submissions.push(inputs);
    return Promise.resolve(inputs.map(() => this.outcomes.shift() ?? { type: 'Registered' }));
  }

  lookUp(caller: string, ref: TriggerRef): Promise<Lookup> {
    this.lookUps.push({ caller, ref });
    return Promise.resolve(this.found);
  }

  cancelTag(caller: string, tag: string): Promise<TagOutcome> {
    this.tagCancels.push({ caller, tag });
    return Promise.resolve(this.tagOutcome);
  }

  openSource(): SourceWriter {
    throw new Error('Expected no intake in a test of the routes');
  }

  partitions(): Promise<PartitionStatus[]> {
    return Promise.resolve([
      { partition: 0, owner: 'http://127.0.0.1:8080', epoch: 7 },
      { partition: 1, owner: null, epoch: null },
    ]);
  }
}
