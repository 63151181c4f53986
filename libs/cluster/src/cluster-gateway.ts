import { hash } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import {
  type Backfill,
  byKey,
  type Incident,
  needsVerdict,
  type NoticeSettings,
  partitionOfInput,
  partitionOfRef,
  partitionOfSchedule,
  type RunCancellation,
  type ScheduleJobInput,
  type ScheduleRequest,
  type SlotRange,
  type Task,
  type TriggerInput,
  type TriggerRef,
  type WorkerInput,
} from '@tocsin/domain';
import { InboxWriter, type Ticket } from '@tocsin/journal';
import type { Context } from '@tocsin/runtime';
import { within } from '@tocsin/system';
import type { Metric, MetricSource } from '@tocsin/telemetry';
import { Admission, DEFAULT_ADMISSION } from './admission';
import { mergedBreakers } from './caller-breakers';
import { ClusterJobs } from './cluster-jobs';
import type {
  BackfillOutcome,
  CallerBreakers,
  DeleteOutcome,
  Gateway,
  Lookup,
  NoScheduleJob,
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
} from './gateway';
import { InboxProgress } from './inbox-progress';
import { IntakeWriter } from './intake-writer';
import { jobOnceEnded } from './job-watch';
import { tell } from './notices';
import { OwnerCalls } from './owner-calls';
import { ANSWER_WITHIN_MS, type AskOwner, type Synced, type SyncQuestion } from './owner-questions';
import { hasProcessors } from './process-directory';
import { handBack } from './pull/hand-back';
import { LeaseWitness } from './pull/lease-witness';
import { Pulls } from './pull/pulls';
import { mergedPage } from './schedule-page';

/** Long enough to ride out the election of a partition leader. */
const APPEND_WITHIN_MS = 4000;
/** Past this much waiting for the log, writes are refused at once. */
const MAX_BACKLOG_BYTES = 64 * 1024 * 1024;
/** A process whose last append failed is not ready for this long, or until one succeeds. */
const UNREADY_FOR_MS = 3000;

const REGISTERED: Outcome = { type: 'Registered' };
const UNDECIDED = { type: 'Undecided' } as const;
const UNAVAILABLE = { type: 'Unavailable' } as const;

type AnyOutcome = Outcome | ScheduleOutcome | WorkerOutcome;

const absence = (found: unknown) =>
  ({ type: found === undefined ? 'Unavailable' : 'NotFound' }) as const;

/** The inputs of one call that share an inbox frame, by their indexes in the call. */
interface InputBatch {
  readonly partition: number;
  readonly inputIndexes: number[];
  readonly awaited: { readonly inputIndex: number; readonly sequence: number }[];
}

export class ClusterGateway implements Gateway, MetricSource {
  readonly bulkChanges: ClusterJobs;
  private readonly writer: InboxWriter;
  private readonly owners: OwnerCalls;
  private readonly progress: InboxProgress;
  private readonly admission: Admission;
  private readonly witness: LeaseWitness;
  private readonly pulls: Pulls;
  private readonly endingPulls = new AbortController();
  private readonly sources = new Set<SourceWriter>();
  private readonly closing = new AbortController();
  private unreadyUntil = -Infinity;

  constructor(
    private readonly context: Context,
    ask: AskOwner,
    limits = DEFAULT_ADMISSION,
  ) {
    // Each job that is being watched adds a listener for each partition.
    setMaxListeners(0, this.closing.signal);
    this.writer = new InboxWriter(context, { patienceMs: APPEND_WITHIN_MS });
    this.owners = new OwnerCalls(context, this.writer.id, ask, this.closing.signal);
    this.progress = new InboxProgress(context.clock, this.owners, () => hasProcessors(context));
    this.admission = new Admission(context.clock, this.progress.confirm, limits);
    this.bulkChanges = new ClusterJobs(context, {
      writer: this.writer,
      owners: this.owners,
      signal: this.closing.signal,
      hasRoom: () => this.writer.backlogBytes <= MAX_BACKLOG_BYTES,
      offsetOf: (logged) => this.offsetOf(logged),
      newJobId: () => this.newJobId(),
    });
    const owners = this.owners.client;
    this.witness = new LeaseWitness(context, owners, this.endingPulls.signal);
    this.pulls = new Pulls(
      {
        ...context,
        owners,
        handBack: (leased) => handBack(this.writer, context.topics.partitionCount, leased),
        stopping: this.endingPulls.signal,
      },
      this.witness,
    );
  }

  measure(): Metric[] {
    return this.pulls.metrics;
  }

  admit(caller: string, requestBytes: number): Promise<boolean> {
    return this.admission.admit(caller, requestBytes);
  }

  submit(inputs: readonly TriggerInput[]): Promise<Outcome[]> {
    return this.send(inputs) as Promise<Outcome[]>;
  }

  async lookUp(caller: string, ref: TriggerRef): Promise<Lookup> {
    const partition = partitionOfRef(caller, ref, this.context.topics.partitionCount);
    const found = await this.owners.lookUp(partition, caller, ref);
    return found?.type === 'Trigger' || found?.type === 'Rejection' ? found : absence(found);
  }

  async lookUpReservation(
    caller: string,
    key: string | null,
    idempotencyKey: string,
  ): Promise<ReservationLookup> {
    // A request with no key is placed by its idempotency key.
    const placedBy = byKey(key ?? idempotencyKey);
    const partition = partitionOfRef(caller, placedBy, this.context.topics.partitionCount);
    const ref = { type: 'ByIdempotencyKey', key, idempotencyKey } as const;
    const found = await this.owners.lookUp(partition, caller, ref);
    return found?.type === 'Reservation' ? found : absence(found);
  }

  pull(order: PullOrder): Promise<PullOutcome> {
    return this.pulls.pull(order);
  }

  async report(reports: readonly WorkerReport[]): Promise<WorkerOutcome[]> {
    // The worker has answered, whatever becomes of that now.
    for (const { input } of reports) this.witness.forget(input.triggerId, input.lease);
    const outcomes = (await this.send(reports.map(({ input }) => input))) as WorkerOutcome[];
    for (const [index, { input, leasedAt }] of reports.entries()) {
      const { triggerId, lease } = input;
      const outcome = outcomes[index];
      if (outcome?.type !== 'LeaseRenewed') continue;
      const { until } = outcome;
      const leftMs = until - this.context.clockCheck.now();
      this.witness.watch({ triggerId, lease, leasedAt, until }, leftMs);
    }
    return outcomes;
  }

  /** Ends the pulls that wait, and refuses new ones. Their workers go to another instance. */
  endPulls(): Promise<void> {
    this.endingPulls.abort();
    return this.pulls.drain();
  }

  cancelTag(caller: string, tag: string): Promise<TagOutcome> {
    return this.bulkChanges.cancelTag(caller, tag);
  }

  submitSchedules(requests: readonly ScheduleRequest[]): Promise<ScheduleOutcome[]> {
    return this.send(requests) as Promise<ScheduleOutcome[]>;
  }

  async deleteSchedule(caller: string, name: string): Promise<DeleteOutcome> {
    const input = { type: 'DeleteSchedule', caller, name, jobId: this.newJobId() } as const;
    const end = await this.runJob<RunCancellation>(input);
    if (end.type !== 'RunCancellation') return end;
    return { type: 'ScheduleDeleted', cancelled: end.cancelled, inFlight: end.inFlight };
  }

  async backfill(
    caller: string,
    name: string,
    range: SlotRange,
    idempotencyKey: string | null,
  ): Promise<BackfillOutcome> {
    // An owner starts no job whose id it knows, so a repeat only watches the first request's job.
    const jobId =
      idempotencyKey === null
        ? this.newJobId()
        : hash('sha256', JSON.stringify([name, range.from, range.to, idempotencyKey]), 'base64url');
    const input = { type: 'BackfillSchedule', caller, name, range, jobId } as const;
    const end = await this.runJob<Backfill>(input);
    if (end.type !== 'Backfill') return end;
    return end.stage === 'too_large'
      ? { type: 'BackfillTooLarge' }
      : { type: 'Backfilled', runs: end.runs };
  }

  async lookUpSchedule(caller: string, name: string): Promise<ScheduleLookup> {
    const partition = partitionOfSchedule(caller, name, this.context.topics.partitionCount);
    const found = await this.owners.lookUp(partition, caller, { type: 'ByName', name });
    return found?.type === 'Schedule' ? found : absence(found);
  }

  async listSchedules(
    caller: string,
    { after, limit, filter }: PageRequest,
  ): Promise<SchedulePage | typeof UNAVAILABLE> {
    const lists = await Promise.all(
      this.context.topics.partitions.map((partition) =>
        this.owners.list({ type: 'Listing', partition, caller, after, limit: limit + 1, filter }),
      ),
    );
    return lists.every((list) => list !== undefined) ? mergedPage(lists, limit) : UNAVAILABLE;
  }

  openSource(topic: string, partition: number): SourceWriter {
    const { admission, progress } = this;
    const onClose = (): void => void this.sources.delete(source);
    const source = new IntakeWriter(
      this.context,
      { topic, partition },
      { admission, progress, onClose },
    );
    this.sources.add(source);
    return source;
  }

  get partitionCount(): number {
    return this.context.topics.partitionCount;
  }

  partitions(): Promise<PartitionStatus[]> {
    return Promise.all(
      this.context.topics.partitions.map(async (partition) => {
        const survey = await this.owners.survey(partition);
        if (!survey) return { partition, owner: null, epoch: null, load: null };
        const { address, epoch, load, regions } = survey;
        return { partition, owner: address, epoch, load, ...(regions && { regions }) };
      }),
    );
  }

  async sync(question: SyncQuestion): Promise<Synced | undefined> {
    const answer = (await this.owners.client.call(question))?.answer;
    return answer?.type === 'Synced' ? answer : undefined;
  }

  async breakers(caller: string): Promise<CallerBreakers> {
    const { partitions } = this.context.topics;
    return mergedBreakers(
      await Promise.all(partitions.map((partition) => this.owners.breakers(partition, caller))),
    );
  }

  async resetBreaker(caller: string, destination: string): Promise<boolean | undefined> {
    const replies = await Promise.all(
      this.context.topics.partitions.map((partition) =>
        this.owners.client.call({ type: 'BreakerReset', partition, caller, destination }),
      ),
    );
    if (!replies.every((reply) => reply !== undefined)) return undefined;
    return replies.some(({ answer }) => answer.type === 'Reset' && answer.wasOpen);
  }

  tell(caller: string, settings: NoticeSettings, incidents: readonly Incident[]): void {
    tell(this.writer, this.context, settings, caller, incidents);
  }

  /**
   * One unavailable partition does not make this false, since every instance would then be unready.
   */
  async canAppend(): Promise<boolean> {
    const { clock, log, topics } = this.context;
    if (clock.monotonic() < this.unreadyUntil) return false;
    const ends = topics.partitions.map((partition) => log.endOffset(topics.inbox(partition)));
    const end = await within(clock, ANSWER_WITHIN_MS, Promise.any(ends)).catch(() => undefined);
    return end !== undefined;
  }

  async close(): Promise<void> {
    this.endingPulls.abort();
    this.closing.abort();
    await Promise.all([
      this.writer.close(APPEND_WITHIN_MS),
      ...[...this.sources].map((source) => source.close()),
    ]);
  }

  private async send(
    inputs: readonly (TriggerInput | ScheduleRequest | WorkerInput)[],
  ): Promise<AnyOutcome[]> {
    const outcomes: AnyOutcome[] = inputs.map(() => UNAVAILABLE);
    const [first] = inputs;
    const bytesBefore = this.writer.backlogBytes;
    if (!first || bytesBefore > MAX_BACKLOG_BYTES) return outcomes;

    const batches = new Map<Ticket['logged'], InputBatch>();
    inputs.forEach((input, inputIndex) => {
      const partition = partitionOfInput(input, this.context.topics.partitionCount);
      const ticket = this.writer.add(partition, input);
      const { logged, sequence } = ticket;
      let batch = batches.get(logged);
      if (!batch) {
        batches.set(logged, (batch = { partition, inputIndexes: [], awaited: [] }));
        this.progress.note(partition, ticket);
      }
      batch.inputIndexes.push(inputIndex);
      if (needsVerdict(input)) batch.awaited.push({ inputIndex, sequence });
    });
    const { caller } = 'registration' in first ? first.registration : first;
    this.admission.count(caller, inputs.length, this.writer.backlogBytes - bytesBefore);
    await Promise.all(
      Array.from(batches, ([logged, batch]) => this.settle(logged, batch, outcomes)),
    );
    return outcomes;
  }

  /** Returns the job's task as it ended. The verdict is used only to explain why no job started. */
  private async runJob<Kind extends Task>(input: ScheduleJobInput): Promise<Kind | NoScheduleJob> {
    if (this.writer.backlogBytes > MAX_BACKLOG_BYTES) return UNAVAILABLE;
    const { clock, topics } = this.context;
    const partition = partitionOfInput(input, topics.partitionCount);
    const { logged, sequence } = this.writer.add(partition, input);
    const offset = await this.offsetOf(logged);
    if (offset === undefined) return UNAVAILABLE;

    const askVerdict = async () => (await this.owners.verdicts(partition, offset, [sequence]))[0];
    const [job, firstVerdict] = await Promise.all([
      jobOnceEnded(clock, this.closing.signal, () => this.owners.job(partition, offset, input)),
      askVerdict(),
    ]);
    if (job !== null) return job ? (job.task as Kind) : UNDECIDED;
    // A job is waited for longer than a verdict, so an owner that was behind may have one by now.
    const verdict = firstVerdict ?? (await askVerdict());
    if (verdict?.type === 'Failed') return verdict;
    if (verdict?.type === 'TooManyJobs' || verdict?.type === 'ScheduleNotFound') return verdict;
    // The verdict was lost with an earlier owner. If the schedule exists, only sending the request
    // again can show why it was refused.
    const { type } = await this.lookUpSchedule(input.caller, input.name);
    return type === 'NotFound' ? { type: 'ScheduleNotFound' } : UNAVAILABLE;
  }

  private newJobId(): string {
    return this.context.random.bytes(12).toString('base64url');
  }

  private async offsetOf(logged: Ticket['logged']): Promise<number | undefined> {
    const offset = await logged;
    const { clock } = this.context;
    this.unreadyUntil = offset === undefined ? clock.monotonic() + UNREADY_FOR_MS : -Infinity;
    if (offset === undefined) this.witness.forgetAll();
    return offset;
  }

  private async settle(
    logged: Ticket['logged'],
    batch: InputBatch,
    outcomes: AnyOutcome[],
  ): Promise<void> {
    const offset = await this.offsetOf(logged);
    if (offset === undefined) return;

    const { partition, inputIndexes, awaited } = batch;
    for (const inputIndex of inputIndexes) outcomes[inputIndex] = REGISTERED;
    if (awaited.length === 0) return;
    const sequences = awaited.map(({ sequence }) => sequence);
    const verdicts = await this.owners.verdicts(partition, offset, sequences);
    awaited.forEach(
      ({ inputIndex }, index) => (outcomes[inputIndex] = verdicts[index] ?? UNDECIDED),
    );
  }
}
