import type {
  BulkChange,
  CallerInput,
  CancelTotals,
  Failed,
  Incident,
  NoticeSettings,
  ReadTrigger,
  Rejection,
  Reservation,
  Schedule,
  ScheduleFilter,
  ScheduleRequest,
  ScheduleVerdict,
  SlotRange,
  TriggerFired,
  TriggerInput,
  TriggerRef,
  Verdict,
  WorkerInput,
  WorkerVerdict,
} from '@tocsin/domain';
import type {
  OpenBreaker,
  PartitionLoad,
  RegionSurvey,
  Synced,
  SyncQuestion,
} from './owner-questions';

type NoVerdict =
  /** It is safely in the log, but the owner gave no verdict in time. */
  | { readonly type: 'Undecided' }
  /** The log did not acknowledge it in time. It may yet take effect. */
  | { readonly type: 'Unavailable' };

export type Outcome = Verdict | NoVerdict;

export interface PullOrder {
  readonly caller: string;
  readonly queue: string;
  readonly max: number;
  readonly waitMs: number;
  readonly leaseMs: number;
  /** It aborts if the worker hangs up. */
  readonly signal: AbortSignal;
}

export type PullOutcome =
  | {
      readonly type: 'Leased';
      /** Send them at once: they are checked to be open only as the promise resolves. */
      readonly leased: readonly TriggerFired[];
      /** Call it once. What was not sent goes back to its queue. */
      readonly settle: (wasSent: boolean) => void;
    }
  | { readonly type: 'TooManyPulls' | 'Unavailable' };

/** A worker's input, and the start of its lease. */
export interface WorkerReport {
  readonly input: WorkerInput;
  readonly leasedAt: number;
}

export type WorkerOutcome = WorkerVerdict | Failed | NoVerdict;

export type TagOutcome =
  | { readonly type: 'TagCancelled'; readonly cancelled: number; readonly inFlight: number }
  /** Some partition refused it. The others carry it out, and it is safe to repeat. */
  | { readonly type: 'TooManyJobs' }
  | NoVerdict;

/** A bulk change, added up over the partitions. */
export interface BulkStatus {
  readonly type: 'BulkStatus';
  readonly jobId: string;
  /** `incomplete` means that it has ended, but some partition did not take it. */
  readonly status: 'running' | 'done' | 'incomplete';
  readonly task: BulkChange;
  readonly partitions: number;
  readonly partitionsDone: number;
}

export type BulkOutcome =
  | BulkStatus
  | { readonly type: 'Undecided'; readonly jobId: string }
  | { readonly type: 'TooManyJobs' }
  | { readonly type: 'Unavailable' };

export type BulkLookup = BulkStatus | { readonly type: 'NotFound' | 'Unavailable' };

export interface BulkChanges {
  /** If it `waits`, it does so as `cancelTag` does. Otherwise it is `Undecided` once it is in the log. */
  start(caller: string, task: BulkChange, waits: boolean): Promise<BulkOutcome>;
  find(caller: string, jobId: string): Promise<BulkLookup>;
}

export type Lookup = ReadTrigger | Rejection | { readonly type: 'NotFound' | 'Unavailable' };

export type ReservationLookup = Reservation | { readonly type: 'NotFound' | 'Unavailable' };

export type ScheduleOutcome = ScheduleVerdict | Failed | NoVerdict;

/** Why a job for a schedule has no result. */
export type NoScheduleJob =
  Failed | { readonly type: 'ScheduleNotFound' } | { readonly type: 'TooManyJobs' } | NoVerdict;

export type DeleteOutcome = ({ readonly type: 'ScheduleDeleted' } & CancelTotals) | NoScheduleJob;

export type BackfillOutcome =
  | { readonly type: 'Backfilled'; readonly runs: number }
  /** The range has more than `MAX_BACKFILL_RUNS` slots, and none got a run. */
  | { readonly type: 'BackfillTooLarge' }
  | NoScheduleJob;

export type ScheduleLookup = Schedule | { readonly type: 'NotFound' | 'Unavailable' };

export interface PageRequest {
  readonly after: string | null;
  readonly limit: number;
  readonly filter?: ScheduleFilter | undefined;
}

/** Large payloads can make a page shorter than its limit. */
export interface SchedulePage {
  readonly type: 'SchedulePage';
  readonly schedules: readonly Schedule[];
  /** The `after` of the next page, or null if this is the last. */
  readonly next: string | null;
}

export interface PartitionStatus {
  readonly partition: number;
  /** The owner's advertised URL, or null if no owner answers. */
  readonly owner: string | null;
  readonly epoch: number | null;
  readonly load: PartitionLoad | null;
  readonly regions?: RegionSurvey | undefined;
}

export interface CallerBreakers {
  /** One for each destination, in order. Where processes differ, the times are the earliest. */
  readonly open: readonly OpenBreaker[];
  /** Those that a worker has pulled lately. */
  readonly pulledQueues: readonly string[];
  /** False if some owner did not answer, so that other destinations may be held back too. */
  readonly isComplete: boolean;
}

/** Writes the inputs from one partition of an intake topic. Adding a record again does no harm. */
export interface SourceWriter {
  /** As the gateway's `admit`, for the next records. */
  admit(recordBytes: number): Promise<boolean>;
  /**
   * The shard for a record's trigger where `shardOf` gives none. It must not be random: only the
   * partition that took a record can tell that it has come again.
   */
  freeShardAt(offset: number): number;
  /** One input for each record at most, in the records' order. It waits for nothing. */
  add(record: { readonly offset: number; readonly appendedAt: number }, input: CallerInput): void;
  /** True once every input so far is in the log, however long that takes. False if closed first. */
  flush(): Promise<boolean>;
  /** Gives up what has not been sent. */
  close(): Promise<void>;
}

/** The API's way into the cluster. No call rejects, and all that wait for no job or trigger end within seconds. */
export interface Gateway {
  readonly bulkChanges: BulkChanges;
  /**
   * Call it before parsing a request that registers. It waits while the owners are behind, if the
   * caller is a cause of that. False means that its turn did not come, and it must write nothing.
   */
  admit(caller: string, requestBytes: number): Promise<boolean>;
  /** One outcome for each of one caller's inputs, in order. A register without a key is `Registered` once logged. */
  submit(inputs: readonly TriggerInput[]): Promise<Outcome[]>;
  /** Reflects every write acknowledged before the call. An alias gives the trigger it stands for. */
  lookUp(caller: string, ref: TriggerRef): Promise<Lookup>;
  /** As `lookUp`, for the request that holds an idempotency key. It needs stored format 2. */
  lookUpReservation(
    caller: string,
    key: string | null,
    idempotencyKey: string,
  ): Promise<ReservationLookup>;
  /** Waits for the order's `waitMs`, if nothing is due. */
  pull(order: PullOrder): Promise<PullOutcome>;
  /** One outcome for each of one caller's reports, in order. */
  report(reports: readonly WorkerReport[]): Promise<WorkerOutcome[]>;
  /** Waits for as long as the job makes progress in every partition, across a failover too. */
  cancelTag(caller: string, tag: string): Promise<TagOutcome>;
  /** One outcome for each request, in order. */
  submitSchedules(requests: readonly ScheduleRequest[]): Promise<ScheduleOutcome[]>;
  /** It and `backfill` wait as `cancelTag` does. */
  deleteSchedule(caller: string, name: string): Promise<DeleteOutcome>;
  /** A repeat, with the same key, schedule and range, gets the outcome of the first. */
  backfill(
    caller: string,
    name: string,
    range: SlotRange,
    idempotencyKey: string | null,
  ): Promise<BackfillOutcome>;
  /** It and `listSchedules` reflect every write acknowledged before the call. */
  lookUpSchedule(caller: string, name: string): Promise<ScheduleLookup>;
  /** In the order of the names' UTF-8 bytes. */
  listSchedules(
    caller: string,
    page: PageRequest,
  ): Promise<SchedulePage | { readonly type: 'Unavailable' }>;
  openSource(topic: string, partition: number): SourceWriter;
  readonly partitionCount: number;
  partitions(): Promise<PartitionStatus[]>;
  /** Undefined if no owner answers that can fire. */
  sync(question: SyncQuestion): Promise<Synced | undefined>;
  breakers(caller: string): Promise<CallerBreakers>;
  /** Whether it was open anywhere, or undefined if some owner did not answer. */
  resetBreaker(caller: string, destination: string): Promise<boolean | undefined>;
  /** Adds incidents to the caller's next notice. It waits for nothing. */
  tell(caller: string, settings: NoticeSettings, incidents: readonly Incident[]): void;
}
