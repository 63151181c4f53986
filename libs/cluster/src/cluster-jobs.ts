import {
  type BulkChange,
  type CancelTag,
  isBulkChange,
  type Job,
  type StartBulkChange,
} from '@tocsin/domain';
import type { InboxWriter, Ticket } from '@tocsin/journal';
import { ifAvailable } from '@tocsin/log';
import type { Context } from '@tocsin/runtime';
import type { BulkChanges, BulkLookup, BulkOutcome, BulkStatus, TagOutcome } from './gateway';
import { jobOnceEnded } from './job-watch';
import type { OwnerCalls } from './owner-calls';

const UNAVAILABLE = { type: 'Unavailable' } as const;

export interface BulkParts {
  readonly writer: InboxWriter;
  readonly owners: OwnerCalls;
  readonly signal: AbortSignal;
  readonly hasRoom: () => boolean;
  readonly offsetOf: (logged: Ticket['logged']) => Promise<number | undefined>;
  readonly newJobId: () => string;
}

/** Jobs that run in every partition at once. */
export class ClusterJobs implements BulkChanges {
  constructor(
    private readonly context: Context,
    private readonly parts: BulkParts,
  ) {}

  async cancelTag(caller: string, tag: string): Promise<TagOutcome> {
    const jobs = await this.run({ type: 'CancelTag', caller, tag, jobId: this.parts.newJobId() });
    if (!Array.isArray(jobs)) return jobs;
    return {
      type: 'TagCancelled',
      cancelled: total(jobs, 'cancelled'),
      inFlight: total(jobs, 'inFlight'),
    };
  }

  async start(caller: string, task: BulkChange, waits: boolean): Promise<BulkOutcome> {
    const jobId = this.parts.newJobId();
    const jobs = await this.run({ type: 'StartBulkChange', caller, jobId, task }, waits);
    if (Array.isArray(jobs)) return statusOf(jobId, jobs) ?? UNAVAILABLE;
    return jobs.type === 'Undecided' ? { ...jobs, jobId } : jobs;
  }

  async find(caller: string, jobId: string): Promise<BulkLookup> {
    const { log, topics } = this.context;
    const jobs = await Promise.all(
      topics.partitions.map(async (partition) => {
        const end = await ifAvailable(log.endOffset(topics.inbox(partition)));
        return end === undefined
          ? end
          : this.parts.owners.job(partition, end - 1, { caller, jobId });
      }),
    );
    if (!jobs.every((job) => job !== undefined)) return UNAVAILABLE;
    return statusOf(jobId, jobs) ?? { type: 'NotFound' };
  }

  private async run(
    input: CancelTag | StartBulkChange,
    waits = true,
  ): Promise<
    | Job[]
    | { readonly type: 'Unavailable' }
    | { readonly type: 'Undecided' }
    | { readonly type: 'TooManyJobs' }
  > {
    const { clock, topics } = this.context;
    const { hasRoom, offsetOf, owners, signal, writer } = this.parts;
    if (!hasRoom()) return UNAVAILABLE;
    const offsets = await Promise.all(
      topics.partitions.map((partition) => offsetOf(writer.add(partition, input).logged)),
    );
    if (!offsets.every((offset) => offset !== undefined)) return UNAVAILABLE;
    if (!waits) return { type: 'Undecided' };

    const jobs = await Promise.all(
      offsets.map((offset, partition) =>
        jobOnceEnded(clock, signal, () => owners.job(partition, offset, input)),
      ),
    );
    // This comes before `Undecided`, which would promise that every partition will carry it out.
    if (jobs.includes(null)) return { type: 'TooManyJobs' };
    return jobs.every((job) => !!job) ? jobs : { type: 'Undecided' };
  }
}

function total(jobs: readonly Job[], name: string): number {
  return jobs.reduce((sum, { task }) => sum + Number(Reflect.get(task, name)), 0);
}

/** A partition with no job has refused it, or has forgotten it a day after its end. */
function statusOf(jobId: string, found: readonly (Job | null)[]): BulkStatus | undefined {
  const jobs = found.filter((job) => job !== null).filter(isBulkChange);
  const [first] = jobs;
  if (!first) return undefined;
  const counters = Object.entries(first.task).filter(([, value]) => typeof value === 'number');
  const totals = Object.fromEntries(counters.map(([name]) => [name, total(jobs, name)]));
  const partitionsDone = jobs.filter(({ endedAt }) => endedAt !== null).length;
  const ended = jobs.length === found.length ? 'done' : 'incomplete';
  return {
    type: 'BulkStatus',
    jobId,
    status: partitionsDone < jobs.length ? 'running' : ended,
    task: { ...first.task, ...totals },
    partitions: found.length,
    partitionsDone,
  };
}
