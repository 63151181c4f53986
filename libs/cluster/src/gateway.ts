import type { CancelTrigger, RegisterTrigger, Rejection, Trigger, Verdict } from '@tocsin/domain';

export type Outcome =
  | Verdict
  /** It is safely in the log, but the owner gave no verdict in time. */
  | { readonly type: 'Undecided' }
  /** The log did not acknowledge it in time. It may yet take effect. */
  | { readonly type: 'Unavailable' };

export type Lookup = Trigger | Rejection | { readonly type: 'NotFound' | 'Unavailable' };

export interface PartitionStatus {
  readonly partition: number;
  /** The owner's advertised URL, or null if no owner answers. */
  readonly owner: string | null;
  readonly epoch: number | null;
}

/** The API's way into the cluster. No call rejects, and each ends within a few seconds. */
export interface Gateway {
  /** One outcome for each input, in order. A register without a key is `Registered` once logged. */
  submit(inputs: readonly (RegisterTrigger | CancelTrigger)[]): Promise<Outcome[]>;
  /** Reflects every write acknowledged before the call. An alias gives the trigger it stands for. */
  lookUp(caller: string, triggerId: string): Promise<Lookup>;
  partitions(): Promise<PartitionStatus[]>;
}
