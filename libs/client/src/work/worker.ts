import { setImmediate as nextTurn } from 'node:timers/promises';
import { TocsinError } from '../errors';
import type { Queues } from '../queues';
import { backOff } from '../transport';
import type { Job } from '../types/pull';
import { Heartbeat } from './heartbeat';
import { JobFailed } from './job-errors';
import { Lease } from './lease';
import { Acks, MAX_RECEIPTS, mayPass, report } from './reports';

const WAIT_SECONDS = 20;
/** A pull that is about to be answered is left to finish, or its triggers would wait out their leases. */
const LAST_PULL_MS = 500;
/** Of an error's text. The service keeps less. */
const MAX_ERROR_LENGTH = 1000;

export interface JobContext {
  /** It aborts with a `JobAborted` on a cancel, a lost lease, or the end of a stop's grace. */
  readonly signal: AbortSignal;
}

/** Returning acks the job, and throwing nacks it. */
export type JobHandler<Payload = unknown> = (job: Job<Payload>, context: JobContext) => unknown;

export interface WorkOptions {
  /** Jobs at once. The default is 1. */
  concurrency?: number;
  /** How long a job waits for another worker if this one dies. It limits no job. The default is 30. */
  leaseSeconds?: number;
  /** Gives a JSON payload as `payloadText`, byte for byte. */
  jsonAsText?: boolean;
  /** Hears of failed calls to Tocsin, which are tried again. By default they go to `console.error`. */
  onError?: (error: unknown) => void;
}

/** Pulls from one queue, and runs a handler for each job. */
export class Worker {
  /**
   * Resolves once it has stopped. It rejects if Tocsin refuses its first pull for good, as for a wrong
   * key. Later it goes on trying, whatever the answer.
   */
  readonly stopped: Promise<void>;
  private readonly concurrency: number;
  private readonly leaseSeconds: number;
  private readonly onError: (error: unknown) => void;
  private readonly heartbeat: Heartbeat;
  private readonly acks: Acks;
  private readonly pulling = new AbortController();
  private running = 0;
  private isStopping = false;
  private wake: () => void = () => undefined;

  constructor(
    private readonly queues: Queues,
    private readonly queue: string,
    private readonly handler: JobHandler,
    private readonly options: WorkOptions,
  ) {
    const { concurrency = 1, leaseSeconds = 30, onError = console.error } = options;
    if (!Number.isInteger(concurrency) || concurrency < 1) {
      throw new TocsinError(`Expected a concurrency of 1 or more, found ${concurrency}.`);
    }
    [this.concurrency, this.leaseSeconds, this.onError] = [concurrency, leaseSeconds, onError];
    const extend = (receipts: string[]) => queues.extend(queue, receipts, leaseSeconds);
    this.heartbeat = new Heartbeat(leaseSeconds * 1000, extend, onError);
    const ack = (receipts: string[]) => queues.ack(queue, receipts);
    this.acks = new Acks(ack, Math.ceil(concurrency / 2), onError);
    this.stopped = this.run();
  }

  /**
   * Takes no more jobs, and resolves once those under way have ended and been reported. After
   * `graceSeconds` their signals abort, and a job that then throws is released with no attempt spent.
   */
  async stop({ graceSeconds = Infinity } = {}): Promise<void> {
    this.isStopping = true;
    this.wake();
    const abortJobs = (): void => {
      for (const lease of this.heartbeat.leases) lease.abort('stopping');
    };
    const timers = [
      setTimeout(() => this.pulling.abort(), LAST_PULL_MS),
      graceSeconds === Infinity ? undefined : setTimeout(abortJobs, graceSeconds * 1000),
    ];
    await this.stopped.catch(() => undefined);
    timers.forEach(clearTimeout);
  }

  /** Reports that lag hold up the pulls too, so that leases do not pile up. */
  private get room(): number {
    const { concurrency, heartbeat, running } = this;
    return Math.min(concurrency - running, 2 * concurrency - heartbeat.leases.size, MAX_RECEIPTS);
  }

  private async run(): Promise<void> {
    try {
      await this.pullUntilStopped();
      while (this.heartbeat.leases.size > 0) await this.change();
    } finally {
      this.heartbeat.stop();
    }
  }

  private async pullUntilStopped(): Promise<void> {
    const { signal } = this.pulling;
    for (let failures = 0, hasPulled = false; !this.isStopping;) {
      if (this.room <= 0) {
        await this.change();
        // Jobs that end together are replaced by one pull.
        await nextTurn();
        continue;
      }
      try {
        // The first does not wait, so that a refusal shows at once.
        await this.pull(hasPulled ? WAIT_SECONDS : 0);
        [failures, hasPulled] = [0, true];
      } catch (error) {
        if (signal.aborted) return;
        if (!hasPulled && !mayPass(error)) throw error;
        this.onError(error);
        await backOff(failures++, 0, signal).catch(() => undefined);
      }
    }
  }

  private async pull(waitSeconds: number): Promise<void> {
    const { leaseSeconds, queue, queues, room: max } = this;
    const { jsonAsText } = this.options;
    const { signal } = this.pulling;
    const jobs = await queues.pull(queue, { max, waitSeconds, leaseSeconds, jsonAsText, signal });
    const lastsUntil = performance.now() + leaseSeconds * 1000;
    for (const job of jobs) void this.carryOut(new Lease(job, lastsUntil));
    await nextTurn();
  }

  private async carryOut(lease: Lease): Promise<void> {
    this.heartbeat.leases.add(lease);
    this.running++;
    let failure: { error: unknown } | undefined;
    try {
      if (this.isStopping) {
        lease.abort('stopping');
        lease.signal.throwIfAborted();
      }
      await this.handler(lease.job, lease);
    } catch (error) {
      failure = { error };
    }
    this.running--;
    this.wake();
    // A heartbeat may still have held a lease that seemed lost, and an ack then saves doing the job again.
    if (!failure) await this.acks.add(lease);
    else if (!lease.isLost) await this.reportFailure(lease, failure.error);
    this.heartbeat.leases.delete(lease);
    this.wake();
  }

  private reportFailure(lease: Lease, thrown: unknown): Promise<void> {
    const { queue, queues } = this;
    const error = (thrown instanceof Error ? thrown.message : String(thrown)).slice(
      0,
      MAX_ERROR_LENGTH,
    );
    const retry = thrown instanceof JobFailed ? thrown.retry : {};
    const send = (receipts: string[]) =>
      lease.abortedFor === 'stopping'
        ? queues.release(queue, receipts)
        : queues.nack(queue, receipts, { error, ...retry });
    return report([lease], send, this.onError);
  }

  private change(): Promise<void> {
    return new Promise((resolve) => (this.wake = resolve));
  }
}
