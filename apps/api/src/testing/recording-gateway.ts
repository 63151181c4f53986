import type {
  BackfillOutcome,
  BulkChanges,
  CallerBreakers,
  DeleteOutcome,
  Gateway,
  Lookup,
  Outcome,
  PageRequest,
  PartitionStatus,
  PullOrder,
  PullOutcome,
  ReservationLookup,
  ScheduleLookup,
  ScheduleOutcome,
  SchedulePage,
  SourceWriter,
  TagOutcome,
  WorkerOutcome,
  WorkerReport,
} from '@tocsin/cluster';
import type {
  Incident,
  ScheduleRequest,
  ScheduleSummary,
  SlotRange,
  TriggerInput,
  TriggerRef,
} from '@tocsin/domain';

type Submission = readonly TriggerInput[];

export const CREATED: ScheduleSummary = {
  type: 'ScheduleCreated',
  createdAt: 0,
  updatedAt: 0,
  progress: {
    status: 'active',
    upcoming: null,
    wakeAt: null,
    doneThrough: 0,
    spent: [],
    runs: 0,
    lastRunId: null,
    switchedAt: 0,
  },
};

/** Keeps what it is asked, and answers what the test has set. */
export class RecordingGateway implements Gateway {
  readonly submissions: Submission[] = [];
  readonly lookUps: { caller: string; ref: TriggerRef }[] = [];
  readonly tagCancels: { caller: string; tag: string }[] = [];
  /** Used up in order. After them, every input is `Registered`. */
  outcomes: Outcome[] = [];
  found: Lookup = { type: 'NotFound' };
  tagOutcome: TagOutcome = { type: 'TagCancelled', cancelled: 0, inFlight: 0 };
  /** Every request, job and read that is about schedules. */
  readonly scheduleCalls: object[] = [];
  /** Used up in order. After them, every request is `CREATED`. */
  scheduleOutcomes: ScheduleOutcome[] = [];
  deleteOutcome: DeleteOutcome = { type: 'ScheduleNotFound' };
  backfillOutcome: BackfillOutcome = { type: 'ScheduleNotFound' };
  foundReservation: ReservationLookup = { type: 'NotFound' };
  foundSchedule: ScheduleLookup = { type: 'NotFound' };
  page: SchedulePage | { type: 'Unavailable' } = {
    type: 'SchedulePage',
    schedules: [],
    next: null,
  };

  admits = true;
  readonly pulls: PullOrder[] = [];
  pullOutcome: PullOutcome = { type: 'Leased', leased: [], settle: () => undefined };
  readonly reports: WorkerReport[] = [];
  /** Used up in order. After them, every lease is stale. */
  workerOutcomes: WorkerOutcome[] = [];

  /** Each ends at once, having found nothing. */
  readonly bulkChanges: BulkChanges = {
    start: (_, task) =>
      Promise.resolve({
        type: 'BulkStatus',
        jobId: 'job',
        status: 'done',
        task,
        partitions: 1,
        partitionsDone: 1,
      }),
    find: () => Promise.resolve({ type: 'NotFound' }),
  };
  readonly incidents: Incident[] = [];

  tell(_caller: string, _settings: unknown, incidents: readonly Incident[]): void {
    this.incidents.push(...incidents);
  }

  resetBreaker(): Promise<boolean> {
    return Promise.resolve(false);
  }

  admit(): Promise<boolean> {
    return Promise.resolve(this.admits);
  }

  submit(inputs: Submission): Promise<Outcome[]> {
    this.submissions.push(inputs);
    return Promise.resolve(inputs.map(() => this.outcomes.shift() ?? { type: 'Registered' }));
  }

  lookUp(caller: string, ref: TriggerRef): Promise<Lookup> {
    this.lookUps.push({ caller, ref });
    return Promise.resolve(this.found);
  }

  lookUpReservation(): Promise<ReservationLookup> {
    return Promise.resolve(this.foundReservation);
  }

  pull(order: PullOrder): Promise<PullOutcome> {
    this.pulls.push(order);
    return Promise.resolve(this.pullOutcome);
  }

  report(reports: readonly WorkerReport[]): Promise<WorkerOutcome[]> {
    this.reports.push(...reports);
    return Promise.resolve(
      reports.map(() => this.workerOutcomes.shift() ?? { type: 'StaleLease' }),
    );
  }

  cancelTag(caller: string, tag: string): Promise<TagOutcome> {
    this.tagCancels.push({ caller, tag });
    return Promise.resolve(this.tagOutcome);
  }

  submitSchedules(requests: readonly ScheduleRequest[]): Promise<ScheduleOutcome[]> {
    this.scheduleCalls.push(...requests);
    return Promise.resolve(requests.map(() => this.scheduleOutcomes.shift() ?? CREATED));
  }

  deleteSchedule(caller: string, name: string): Promise<DeleteOutcome> {
    this.scheduleCalls.push({ caller, name });
    return Promise.resolve(this.deleteOutcome);
  }

  backfill(
    caller: string,
    name: string,
    range: SlotRange,
    idempotencyKey: string | null,
  ): Promise<BackfillOutcome> {
    this.scheduleCalls.push({ caller, name, range, idempotencyKey });
    return Promise.resolve(this.backfillOutcome);
  }

  lookUpSchedule(caller: string, name: string): Promise<ScheduleLookup> {
    this.scheduleCalls.push({ caller, name });
    return Promise.resolve(this.foundSchedule);
  }

  listSchedules(caller: string, page: PageRequest): Promise<RecordingGateway['page']> {
    this.scheduleCalls.push({ caller, page });
    return Promise.resolve(this.page);
  }

  openSource(): SourceWriter {
    throw new Error('Expected no intake in a test of the routes');
  }

  readonly partitionCount = 2;

  sync(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  partitions(): Promise<PartitionStatus[]> {
    const load = { inboxLag: 2, dispatcherLag: 3, inFlight: 4 };
    return Promise.resolve([
      { partition: 0, owner: 'http://127.0.0.1:8080', epoch: 7, load },
      { partition: 1, owner: null, epoch: null, load: null },
    ]);
  }

  breakers(): Promise<CallerBreakers> {
    return Promise.resolve({ open: [], pulledQueues: [], isComplete: true });
  }
}
