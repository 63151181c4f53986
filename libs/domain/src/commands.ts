import type { IndexEntry } from './indexes';
import type { BulkChange } from './jobs/job';
import type { WaitCause } from './lane';
import type { AddToNotice } from './notices';
import type { Patch, PatchFault } from './patch';
import type { PortableRow } from './rows';
import type { ScheduleInput, ScheduleVerdict } from './schedules/commands';
import type { AttemptResult, BulkReplay, Registration, TriggerRef, TriggerStatus } from './trigger';
import { partitionOf, partitionOfRef, partitionOfSchedule } from './trigger-id';
import type { Lapse, WorkerInput, WorkerVerdict } from './worker-commands';
import type { SyncSchedule } from './regions/copy';

export interface RegisterTrigger {
  readonly type: 'RegisterTrigger';
  readonly triggerId: string;
  readonly registration: Registration;
}

/** The debounce. The registration has a key, and the id is for the new trigger if one is needed. */
export interface UpsertTrigger {
  readonly type: 'UpsertTrigger';
  readonly triggerId: string;
  readonly registration: Registration;
}

export interface UpdateTrigger {
  readonly type: 'UpdateTrigger';
  readonly caller: string;
  readonly ref: TriggerRef;
  readonly patch: Patch;
}

export interface CancelTrigger {
  readonly type: 'CancelTrigger';
  readonly caller: string;
  readonly ref: TriggerRef;
  /** Erases what is found, whatever the verdict: at once, or if it is in flight, after the lease. */
  readonly purge: boolean;
}

export interface ReplayTrigger {
  readonly type: 'ReplayTrigger';
  readonly caller: string;
  readonly triggerId: string;
  /** The past means at once. A replay in bulk spreads its triggers out with it. */
  readonly notBefore: number;
  readonly bulkReplay: BulkReplay | null;
}

/** It goes to every partition. A job id that a partition knows starts nothing there. */
export interface CancelTag {
  readonly type: 'CancelTag';
  readonly caller: string;
  readonly tag: string;
  readonly jobId: string;
}

/** It goes to every partition, as `CancelTag` does. */
export interface StartBulkChange {
  readonly type: 'StartBulkChange';
  readonly caller: string;
  readonly jobId: string;
  readonly task: BulkChange;
}

export interface RecordAttempt {
  readonly type: 'RecordAttempt';
  readonly triggerId: string;
  readonly lease: number;
  readonly result: AttemptResult;
  /** The receiver's `Retry-After`, counted from the end of the attempt. */
  readonly retryAfterMs: number | null;
}

/** The dispatcher could not make a fair attempt under this lease, and never will. */
export interface HandBack {
  readonly type: 'HandBack';
  readonly triggerId: string;
  readonly lease: number;
  readonly reason: string;
}

export interface ImportRow {
  readonly type: 'ImportRow';
  readonly row: PortableRow;
}

/** What a caller asks about one trigger. */
export type TriggerInput =
  RegisterTrigger | UpsertTrigger | UpdateTrigger | CancelTrigger | ReplayTrigger;

export type CallerInput = TriggerInput | CancelTag | ScheduleInput;

/** A command that reaches a partition through its inbox. */
export type Input =
  CallerInput | WorkerInput | RecordAttempt | HandBack | ImportRow | StartBulkChange | AddToNotice;

/** A command that a partition's owner gives itself when a row's time has come. */
export interface TimerCommand {
  readonly type:
    | 'FireTrigger'
    | 'ExpireTrigger'
    | 'AbandonTrigger'
    | 'ExpireLease'
    | 'ForgetRow'
    | 'WakeSchedule';
  readonly key: string;
  /** The lane's entry that this is for. If the trigger no longer matches it, nothing happens. */
  readonly from?: IndexEntry;
  /** For how long, since the trigger came due, nothing in its lane could fire. */
  readonly heldMs?: number;
  /** For a trigger that is pulled: the length of the lease that its worker asks for. */
  readonly leaseMs?: number | undefined;
  readonly waitedFor?: WaitCause | undefined;
  /** It makes the end of a worker's lease a failed attempt. */
  readonly lapse?: Lapse | undefined;
}

/** Takes the job under `key` through its next page. A job that reads no index gets no entries. */
export interface AdvanceJob {
  readonly type: 'AdvanceJob';
  readonly key: string;
  readonly entries: readonly IndexEntry[];
  readonly isLastPage: boolean;
  /** For a bulk change: the rows that were read to find the entries, and the last key among them. */
  readonly scanned?: { readonly rows: number; readonly through: string };
}

export type Command = Input | TimerCommand | AdvanceJob | SyncSchedule;

/** The answer to a caller who is waiting for one. */
export type Verdict =
  // To a register or an upsert.
  | { readonly type: 'Registered' }
  | { readonly type: 'Replaced'; readonly triggerId: string }
  | { readonly type: 'Repeated'; readonly triggerId: string; readonly fireAt: number }
  | { readonly type: 'IdempotencyKeyReused' }
  | { readonly type: 'KeyInUse'; readonly triggerId: string }
  // To an update.
  | {
      readonly type: 'Updated';
      readonly triggerId: string;
      readonly fireAt: number;
      readonly status: 'pending' | 'failed';
    }
  | { readonly type: 'NotUpdatable'; readonly triggerId: string; readonly status: TriggerStatus }
  | { readonly type: 'InvalidUpdate'; readonly triggerId: string; readonly fault: PatchFault }
  // To a cancel.
  | { readonly type: 'Cancelled'; readonly triggerId: string }
  | { readonly type: 'InFlight'; readonly triggerId: string }
  | { readonly type: 'AlreadyDelivered'; readonly triggerId: string }
  // To a replay, which can also meet `KeyInUse`.
  | { readonly type: 'Replayed'; readonly triggerId: string; readonly fireAt: number }
  | { readonly type: 'NotReplayable'; readonly triggerId: string; readonly status: TriggerStatus }
  // To an update, a cancel or a replay.
  | { readonly type: 'AlreadyRejected' }
  | { readonly type: 'NotFound' }
  // To an input that starts a job.
  | { readonly type: 'TooManyJobs' }
  | Failed;

/** To any input: deciding it threw, and it has had no effect. */
export interface Failed {
  readonly type: 'Failed';
}

export type AnyVerdict = Verdict | ScheduleVerdict | WorkerVerdict;

/** Only the partition's owner can tell how these end. Any other input is as good as done once logged. */
export function needsVerdict(input: Input): boolean {
  if (input.type === 'RegisterTrigger') {
    return input.registration.idempotency !== null || input.registration.key !== null;
  }
  return (
    input.type === 'UpsertTrigger' ||
    input.type === 'ReplayTrigger' ||
    'ref' in input ||
    ('lease' in input && 'caller' in input) ||
    'name' in input
  );
}

export function partitionOfInput(
  input: TriggerInput | ScheduleInput | WorkerInput,
  partitions: number,
): number {
  if ('name' in input) return partitionOfSchedule(input.caller, input.name, partitions);
  return 'ref' in input
    ? partitionOfRef(input.caller, input.ref, partitions)
    : partitionOf(input.triggerId, partitions);
}
