import {
  type Answer,
  type AskOwner,
  handBack,
  OwnerClient,
  type Question,
  tell,
} from '@tocsin/cluster';
import type { Policies } from '@tocsin/domain';
import { InboxWriter } from '@tocsin/journal';
import { type Assignment, ifAvailable, type Membership, type Readiness } from '@tocsin/log';
import { PartitionStore, StoreDamagedError } from '@tocsin/store';
import { Notifier } from '@tocsin/system';
import type { Metric, MetricSource } from '@tocsin/telemetry';
import { EventCounts } from './event-counts';
import { type FiringContext, noFailures } from './lanes/firing-context';
import { CallBudgets } from './lanes/call-budgets';
import { Destinations } from './lanes/destinations';
import type { ProcessorContext } from './partition-context';
import { PartitionRunner } from './partition-runner';
import { processorMetrics } from './processor-metrics';
import { regionMetrics } from './region-metrics';

/** State left by an earlier run counts as warm if it is within this many records of the end. */
const WARM_ON_DISK_RECORDS = 10_000;

const HAND_BACK_WITHIN_MS = 30_000;

/** The processor role: it owns or stands by for the partitions that its group gives it. */
export class Processor implements MetricSource {
  private runners: PartitionRunner[] = [];
  private assignment: Assignment = { active: [], standby: [], members: 1 };
  private hasAssignment = false;
  private warmOnDisk: readonly number[] = [];
  private membership: Membership | undefined;
  private running: Promise<void> = Promise.resolve();
  private readonly stopping = new AbortController();
  private readonly firing: FiringContext;
  private readonly inbox: InboxWriter;
  private readonly steppedDown = new Notifier();

  constructor(
    private readonly context: ProcessorContext,
    policies: Policies,
    ask: AskOwner,
  ) {
    const owners = new OwnerClient(context, ask, this.stopping.signal);
    this.inbox = new InboxWriter(context, { patienceMs: HAND_BACK_WITHIN_MS });
    this.firing = {
      policies,
      owners,
      destinations: new Destinations(context, policies, (caller, incident) =>
        tell(this.inbox, context, policies.notices(caller), caller, [incident]),
      ),
      budgets: new CallBudgets(context, policies),
      handBack: (leased) => handBack(this.inbox, context.topics.partitionCount, leased),
      failureCounts: noFailures(),
      eventCounts: new EventCounts(),
    };
  }

  async start(): Promise<void> {
    const { fail, log, settings, topics } = this.context;
    this.warmOnDisk = await this.findWarmOnDisk();
    this.running = this.supervise().catch(fail);
    void this.firing.budgets.watch(this.stopping.signal);
    this.membership = log.join({
      group: topics.processors,
      topic: topics.inboxTopic,
      standbys: settings.standbys,
      readiness: () => this.readiness,
      onAssignment: (assignment) => this.assign(assignment),
    });
  }

  get readiness(): Readiness {
    const where = (test: (runner: PartitionRunner) => boolean): number[] =>
      this.runners.filter(test).map(({ partition }) => partition);
    return {
      serving: where(({ isServing }) => isServing),
      warm: where(({ isWarm, partition }) => isWarm || this.warmOnDisk.includes(partition)),
    };
  }

  /** For all the partitions that it owns or stands by for. Undefined until it knows which they are. */
  get isWarm(): boolean | undefined {
    if (!this.hasAssignment) return undefined;
    const { active, standby } = this.assignment;
    const partitions = [...active.map(({ partition }) => partition), ...standby];
    return partitions.every((partition) => this.runners[partition]?.isWarm);
  }

  async measure(): Promise<Metric[]> {
    const { runners } = this;
    const answers = await Promise.all(
      runners.map((runner) => runner.answer({ type: 'Survey', partition: runner.partition })),
    );
    const metrics = processorMetrics({
      ...this.readiness,
      loads: answers.flatMap((answer) => (answer?.type === 'Surveyed' ? answer.load : [])),
      recordsToRestore: runners.reduce((sum, runner) => sum + runner.recordsToRestore, 0),
      openBreakers: this.firing.destinations.openBreakers,
      overdue: runners.flatMap((runner) => runner.overdue ?? []),
      failureCounts: this.firing.failureCounts,
    });
    const { regions } = this.context;
    const surveys = answers.flatMap(
      (answer) => (answer?.type === 'Surveyed' && answer.regions) || [],
    );
    return [
      ...metrics,
      this.firing.eventCounts.metric,
      ...(regions ? regionMetrics(regions, surveys) : []),
    ];
  }

  /** Undefined if this process does not own the partition, or ceases to before it can answer. */
  async answer(question: Question): Promise<Answer | undefined> {
    return this.runners[question.partition]?.answer(question);
  }

  /** Leaves the group, and goes on serving until others have taken over, for up to `limitMs`. */
  async handOver(limitMs: number): Promise<void> {
    const { clock } = this.context;
    const giveUpAt = clock.monotonic() + (this.assignment.members > 1 ? limitMs : 0);
    await this.leave();
    while (this.readiness.serving.length > 0 && clock.monotonic() < giveUpAt) {
      await this.steppedDown.wait(clock, giveUpAt - clock.monotonic());
    }
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    for (const runner of this.runners) runner.stop();
    await Promise.all([this.running, this.leave(), this.inbox.close(0)]);
  }

  private async leave(): Promise<void> {
    const { membership } = this;
    this.membership = undefined;
    this.assign({ active: [], standby: [], members: 1 });
    await membership?.leave();
  }

  private assign(assignment: Assignment): void {
    this.assignment = assignment;
    this.hasAssignment = true;
    this.warmOnDisk = [];
    this.firing.budgets.own(assignment.active.map(({ partition }) => partition));
    this.tellRunners();
  }

  private tellRunners(): void {
    const { active, standby } = this.assignment;
    for (const runner of this.runners) {
      const assigned = active.find(({ partition }) => partition === runner.partition);
      runner.assign(assigned, standby.includes(runner.partition));
    }
  }

  /** The partitions share one store, so damage found by one makes them all start again. */
  private async supervise(): Promise<void> {
    const { keyValueStore, logger, topics } = this.context;
    while (!this.stopping.signal.aborted) {
      this.runners = topics.partitions.map(
        (partition) =>
          new PartitionRunner(this.context, this.firing, partition, this.steppedDown.notify),
      );
      this.tellRunners();
      const runs = this.runners.map((runner) => runner.run());
      try {
        await Promise.all(runs);
      } catch (error) {
        for (const runner of this.runners) runner.stop();
        await Promise.allSettled(runs);
        if (!(error instanceof StoreDamagedError)) throw error;
        logger.warn({ error }, 'The local state is damaged; rebuilding it from the log');
        await keyValueStore.reset();
      }
    }
  }

  private async findWarmOnDisk(): Promise<number[]> {
    const { keyValueStore, log, topics } = this.context;
    const isWarm = async (partition: number): Promise<boolean> => {
      // A store that cannot be read counts as not warm. Its runner will meet the error and report
      // it.
      const store = new PartitionStore(keyValueStore, partition, this.context.format);
      const saved = await store.checkpoint().catch(() => undefined);
      if (!saved || saved.restoring) return false;
      const end = await ifAvailable(log.endOffset(topics.journal(partition)));
      return end !== undefined && end - saved.offset <= WARM_ON_DISK_RECORDS;
    };
    const warmth = await Promise.all(topics.partitions.map(isWarm));
    return topics.partitions.filter((partition) => warmth[partition]);
  }
}
