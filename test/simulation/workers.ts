import type { WorkerOutcome } from '@tocsin/cluster';
import { DEFAULT_QUEUE, type TriggerFired, type WorkerInput } from '@tocsin/domain';
import { pickApi, readyApis } from './calls';
import type { Holding } from './history';
import { CALLERS } from './inputs';
import type { Cluster } from './world/cluster';

const LEASES_MS = [1500, 1500, 3000];
/** A worker gives up on a pull this long after its wait should have ended. */
const PULL_PATIENCE_MS = 4000;
const REPORT_AGAIN_MS = 300;
const MAX_REPORTS = 12;

/** What a worker does with a job. One that is listed twice is twice as likely. */
const WAYS = ['ack', 'ack', 'ack', 'ack', 'nack', 'nack', 'release', 'die', 'linger'] as const;
const STATUS_CODES = { ack: 200, linger: 200, nack: 500, die: null };

interface Worker {
  readonly caller: string;
  readonly queue: string;
  pull: { readonly giveUpAt: number; readonly hangUp: AbortController } | undefined;
}

/** The workers of every caller and queue. They reach Tocsin through whichever API instances are up. */
export class Workers {
  private readonly workers: Worker[];

  constructor(private readonly cluster: Cluster) {
    const { queues, theme, workers } = cluster.world.scenario;
    // The stranger who tries others' names may put a schedule of its own.
    const callers = theme === 'schedules' ? [...CALLERS, 'mallory'] : CALLERS;
    this.workers = callers.flatMap((caller) =>
      [DEFAULT_QUEUE, ...Object.keys(queues)].flatMap((queue) =>
        Array.from({ length: workers }, () => ({ caller, queue, pull: undefined })),
      ),
    );
  }

  /** They have no timers of their own, which would run through the year that a seed may skip. */
  tick(): void {
    const { clock, dice } = this.cluster.world;
    for (const worker of this.workers) {
      if (worker.pull && (clock.now() > worker.pull.giveUpAt || dice.chance(0.03))) {
        worker.pull.hangUp.abort();
        worker.pull = undefined;
      }
      if (!worker.pull) this.pull(worker);
    }
  }

  private pull(worker: Worker): void {
    const { world } = this.cluster;
    const { clock, dice } = world;
    const api = pickApi(this.cluster);
    if (!api) return;
    const [max, waitMs, leaseMs] = [
      dice.between(1, 3),
      dice.pick([0, 3000, 3000]),
      dice.pick(LEASES_MS),
    ];
    const hangUp = new AbortController();
    const pull = (worker.pull = { giveUpAt: clock.now() + waitMs + PULL_PATIENCE_MS, hangUp });
    api.gateway
      .pull({ ...worker, max, waitMs, leaseMs, signal: hangUp.signal })
      .then((outcome) => {
        if (worker.pull === pull) worker.pull = undefined;
        if (outcome.type !== 'Leased') return;
        const wasSent = !hangUp.signal.aborted && dice.chance(0.95);
        outcome.settle(wasSent);
        if (wasSent) for (const fired of outcome.leased) this.work(fired, leaseMs);
      })
      .catch((error: unknown) => world.fail(api.link.name, error));
  }

  private work(fired: TriggerFired, leaseMs: number): void {
    const { world } = this.cluster;
    const { clock, dice, history } = world;
    const { triggerId, caller, lease, schedule } = fired;
    const way = world.areReceiversHealed ? 'ack' : dice.pick(WAYS);
    const leasedAt = lease.until - leaseMs;
    const holding = { triggerId, lease: lease.number, from: clock.now(), until: lease.until };
    history.holdings.push(holding);
    world.count('trigger pulled');
    world.trace('worker', () => `has ${triggerId} under lease ${lease.number}, and will ${way}`);
    if (way !== 'release') {
      history.arrivals.push({
        ...fired,
        scheduledAt: schedule?.slotAt ?? fired.fireAt,
        scheduleName: schedule?.name ?? null,
        startBy: lease.until,
        startedAt: clock.now(),
        startedAtBySender: leasedAt,
        clockAtStart: leasedAt,
        statusCode: STATUS_CODES[way],
      });
    }
    if (way === 'die') return;

    const ref = { caller, triggerId, lease: lease.number };
    const beats = way === 'linger' ? dice.between(4, 12) : 0;
    for (let beat = 1; beat <= beats; beat++) {
      clock.after((beat * leaseMs) / 4, () => this.extend(holding, caller, leasedAt, leaseMs));
    }
    clock.after((beats * leaseMs) / 4 + dice.between(0, 300), () => {
      holding.until = Math.min(holding.until, clock.now());
      const result = {
        startedAt: leasedAt,
        durationMs: Math.max(0, clock.now() - leasedAt),
        statusCode: null,
        error: way === 'nack' ? 'the job failed' : null,
        response: Buffer.alloc(0),
      };
      const input: WorkerInput =
        way === 'release'
          ? { type: 'ReleaseLease', ...ref, delayMs: dice.pick([0, 500]) }
          : { type: 'FinishLease', ...ref, result, delayMs: null, isFinal: false };
      this.reportUntilTaken(input, leasedAt, MAX_REPORTS);
    });
  }

  private extend(holding: Holding, caller: string, leasedAt: number, leaseMs: number): void {
    const { world } = this.cluster;
    const { triggerId, lease } = holding;
    const input = {
      type: 'ExtendLease',
      caller,
      triggerId,
      lease,
      until: world.clock.now() + leaseMs,
    } as const;
    const heardBy = world.clock.now() + leaseMs / 4;
    this.report(input, leasedAt, (outcome) => {
      // A later answer may come after the worker has let the lease go.
      if (outcome.type !== 'LeaseRenewed' || world.clock.now() > Math.min(heardBy, holding.until))
        return;
      holding.until = outcome.until;
      world.count('lease extended');
    });
  }

  private reportUntilTaken(input: WorkerInput, leasedAt: number, triesLeft: number): void {
    const { world } = this.cluster;
    let isTaken = false;
    this.report(input, leasedAt, ({ type }) => {
      isTaken ||= type !== 'Unavailable';
      if (type === 'StaleLease') world.count('stale receipt');
    });
    world.clock.after(REPORT_AGAIN_MS, () => {
      if (!isTaken && triesLeft > 1) this.reportUntilTaken(input, leasedAt, triesLeft - 1);
    });
  }

  /** Through every instance, since a repeat must do no harm. */
  private report(
    input: WorkerInput,
    leasedAt: number,
    then: (outcome: WorkerOutcome) => void,
  ): void {
    for (const { formats, gateway, link } of readyApis(this.cluster)) {
      formats.catchUpFor(input);
      gateway
        .report([{ input, leasedAt }])
        .then((outcomes) => outcomes.forEach(then))
        .catch((error: unknown) => this.cluster.world.fail(link.name, error));
    }
  }
}
