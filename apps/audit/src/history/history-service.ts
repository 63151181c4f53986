import { MAX_WINDOW_MS } from '@tocsin/domain';
import {
  EVERYONE,
  type HistoryAnswer,
  type HistoryQuestion,
  type PartitionLag,
  statisticsQueryOf,
} from '@tocsin/history';
import {
  type Assignment,
  ifAvailable,
  persist,
  type Readiness,
  type AssignedPartition,
  PartitionLoops,
} from '@tocsin/log';
import type { Context } from '@tocsin/runtime';
import { StoreDamagedError } from '@tocsin/store';
import { backoffMs, OneAtATime, sleep } from '@tocsin/system';
import type { Metric, MetricSource } from '@tocsin/telemetry';
import { type FollowerContext, HistoryFollower } from './history-follower';
import { historyMetrics, queueMetric } from './history-metrics';
import type { HistoryStoreApi } from './history-store';
import { QuestionLines } from './question-lines';

const ANNOUNCE_EVERY_MS = 10_000;
const STOP_WITHIN_MS = 1000;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 30_000;

export interface HistorySettings {
  /** Where this process answers internal calls. */
  readonly address: string;
  readonly standbys: number;
  readonly areCoresShort: () => boolean;
  readonly historyRetentionMs: number;
  readonly deadLetterRetentionMs: number;
}

/** Keeps the history of the partitions that its group gives it, and answers for them. */
export class HistoryService implements MetricSource {
  private readonly context: FollowerContext;
  private readonly questions: QuestionLines<HistoryAnswer['part']>;
  private readonly wanted = new Map<number, AbortController>();
  private readonly followers = new Map<number, HistoryFollower>();
  /** The last run for each partition. The next one starts after it. */
  private readonly runs = new Map<number, Promise<void>>();
  private active: readonly number[] = [];
  private hasAssignment = false;
  private onDisk: readonly number[] = [];
  private group: PartitionLoops | undefined;
  /** Aborted when the store is emptied, which ends every follower. */
  private storeLife = new AbortController();

  constructor(
    context: Context,
    historyStore: HistoryStoreApi,
    private readonly settings: HistorySettings,
  ) {
    const { historyRetentionMs: history, deadLetterRetentionMs: deadLetters } = settings;
    const retentions = { history, deadLetters, rollUps: Math.max(history, MAX_WINDOW_MS) };
    const { areCoresShort } = settings;
    this.context = {
      ...context,
      historyStore,
      retentions,
      areCoresShort,
      batches: new OneAtATime(),
    };
    this.questions = new QuestionLines(context.clock, (question) => historyStore.answer(question));
  }

  async start(): Promise<void> {
    const { historyStore, log, topics } = this.context;
    const saved = await Promise.all(
      topics.partitions.map((partition) =>
        historyStore.checkpoint(partition).catch(() => undefined),
      ),
    );
    this.onDisk = topics.partitions.filter((partition) => saved[partition]);
    const { historyGroup: group, journalTopic: topic } = topics;
    const options = { group, topic, standbys: this.settings.standbys, readiness: this.readiness };
    this.group = new PartitionLoops(
      this.context,
      (onAssigned) =>
        log.join({
          ...options,
          onAssignment: (assignment) => {
            this.assign(assignment);
            onAssigned(assignment);
          },
        }),
      (assigned, signal) => this.announce(assigned, signal),
    );
  }

  /**
   * Answers for the partitions whose history is complete here. Undefined if none is, or on a
   * failure.
   */
  async answer(question: HistoryQuestion): Promise<HistoryAnswer | undefined> {
    const lags = question.partitions.flatMap((partition) => this.lagOf(partition) ?? []);
    if (lags.length === 0) return undefined;
    const partitions = lags.map(({ partition }) => partition);
    const { signal } = this.storeLife;
    try {
      const part = await this.questions.ask({ ...question, partitions });
      if (part === undefined || signal.aborted) return undefined;
      return { type: 'HistoryAnswer', lags, part };
    } catch (error) {
      if (!signal.aborted) await this.cope(error);
      return undefined;
    }
  }

  async measure(): Promise<Metric[]> {
    const now = this.context.clock.now();
    const query = statisticsQueryOf({ from: now, to: now }, now);
    const { active: partitions } = this;
    const question = { partitions, caller: EVERYONE, name: 'statistics', query } as const;
    const [answer, queues] = await Promise.all([
      this.answer({ type: 'HistoryQuestion', ...question }),
      this.answer({ type: 'HistoryQuestion', ...question, name: 'queues', query: { now } }),
    ]);
    const followers = partitions.flatMap((partition) => this.followers.get(partition) ?? []);
    return [
      ...historyMetrics(followers, answer as HistoryAnswer<'statistics'> | undefined),
      queueMetric((queues as HistoryAnswer<'queues'> | undefined)?.part ?? []),
    ];
  }

  /** For all the partitions that it keeps or stands by for. Undefined until it knows which they are. */
  get isComplete(): boolean | undefined {
    if (!this.hasAssignment) return undefined;
    return [...this.wanted.keys()].every((partition) => this.followers.get(partition)?.isComplete);
  }

  /** Passes its partitions on, and goes on answering for them. */
  async leave(): Promise<void> {
    await this.group?.stop(STOP_WITHIN_MS);
  }

  async stop(): Promise<void> {
    await this.leave();
    this.assign({ active: [], standby: [], members: 1 });
    await Promise.all(this.runs.values());
    await this.context.historyStore.close();
  }

  private readonly readiness = (): Readiness => {
    const warm = [...this.followers.values()].filter(({ isWarm }) => isWarm);
    const isComplete = (partition: number): boolean => this.lagOf(partition) !== undefined;
    const serving = this.active.filter(isComplete);
    const partitions = [...serving, ...this.onDisk, ...warm.map(({ partition }) => partition)];
    return { serving, warm: [...new Set(partitions)] };
  };

  private lagOf(partition: number): PartitionLag | undefined {
    const follower = this.followers.get(partition);
    if (!follower?.isComplete) return undefined;
    const { lagMs, lagRecords } = follower;
    return { partition, auditor: this.settings.address, lagMs, lagRecords };
  }

  private assign({ active, standby }: Assignment): void {
    this.hasAssignment = true;
    this.onDisk = [];
    this.active = active.map(({ partition }) => partition);
    const partitions = [...this.active, ...standby];
    for (const [partition, controller] of this.wanted) {
      if (partitions.includes(partition)) continue;
      controller.abort();
      this.wanted.delete(partition);
    }
    for (const partition of partitions.filter((each) => !this.wanted.has(each))) {
      const controller = new AbortController();
      this.wanted.set(partition, controller);
      const last = this.runs.get(partition) ?? Promise.resolve();
      this.runs.set(
        partition,
        last.then(() => this.keepFollowing(partition, controller.signal)),
      );
    }
  }

  /** No fault of history is a reason to stop firing, so it only ever tries again. */
  private async keepFollowing(partition: number, wanted: AbortSignal): Promise<void> {
    for (let failures = 0; !wanted.aborted; failures++) {
      const session = new AbortController();
      const end = (): void => session.abort();
      for (const cause of [wanted, this.storeLife.signal]) {
        cause.addEventListener('abort', end, { signal: session.signal });
      }
      const follower = new HistoryFollower(this.context, partition, session.signal);
      this.followers.set(partition, follower);
      await follower.run().catch(async (error: unknown) => {
        if (!session.signal.aborted) await this.cope(error);
      });
      if (follower.isWarm) failures = 0;
      this.followers.delete(partition);
      end();
      await sleep(this.context.clock, backoffMs(failures, FIRST_RETRY_MS, LAST_RETRY_MS), wanted);
    }
  }

  private async cope(error: unknown): Promise<void> {
    const { historyStore, logger } = this.context;
    if (!(error instanceof StoreDamagedError)) {
      logger.error({ error }, 'History is waiting');
      return;
    }
    logger.warn({ error }, 'History is damaged; rebuilding it from the log');
    this.storeLife.abort();
    this.storeLife = new AbortController();
    this.followers.clear();
    // The reset waits for the queued batches, or they would write their checkpoints to the emptied
    // store.
    const resetting = this.context.batches.run(() => historyStore.reset());
    await resetting.catch((cause: unknown) => logger.error({ error: cause }, 'History is waiting'));
  }

  /** The group's position tells the API where to ask, and Kafka's tools how far behind we are. */
  private async announce(assigned: AssignedPartition, signal: AbortSignal): Promise<void> {
    const { clock } = this.context;
    const position = () => ({
      offset: this.followers.get(assigned.partition)?.checkpoint?.offset ?? 0,
      metadata: this.settings.address,
    });
    let announced = position();
    await persist(clock, signal, () => assigned.commit(announced));
    for (;;) {
      await sleep(clock, ANNOUNCE_EVERY_MS, signal);
      signal.throwIfAborted();
      if (position().offset === announced.offset) continue;
      await ifAvailable(assigned.commit((announced = position())));
    }
  }
}
