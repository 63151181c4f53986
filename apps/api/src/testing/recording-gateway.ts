import type { Gateway, Lookup, Outcome, PartitionStatus } from '@tocsin/cluster';
import type { CancelTrigger, RegisterTrigger } from '@tocsin/domain';

type Submission = readonly (RegisterTrigger | CancelTrigger)[];

/** Keeps what it is asked, and answers what the test has set. */
export class RecordingGateway implements Gateway {
  readonly submissions: Submission[] = [];
  readonly lookUps: { caller: string; triggerId: string }[] = [];
  /** Used up in order. After them, every input is `Registered`. */
  outcomes: Outcome[] = [];
  found: Lookup = { type: 'NotFound' };

  submit(inputs: Submission): Promise<Outcome[]> {
    this.submissions.push(inputs);
    return Promise.resolve(inputs.map(() => this.outcomes.shift() ?? { type: 'Registered' }));
  }

  lookUp(caller: string, triggerId: string): Promise<Lookup> {
    this.lookUps.push({ caller, triggerId });
    return Promise.resolve(this.found);
  }

  partitions(): Promise<PartitionStatus[]> {
    return Promise.resolve([
      { partition: 0, owner: 'http://127.0.0.1:8080', epoch: 7 },
      { partition: 1, owner: null, epoch: null },
    ]);
  }
}
