import { type Clock, deferred } from '@tocsin/system';

import { TenureEndedError } from '../errors';
import type { Position, Tenure } from '../group';
import type { Coordinator, CoordinatorLine } from './coordinator';
import { type Deadline, withDeadline } from './deadline';
import { Code } from './error-codes';
import type { Grant } from './group-protocol';
import { PartitionBatcher } from './partition-batcher';
import { byName, byTopic } from './partitions';
import type { Outcome } from './protocol';

/** Kafka accepts a commit only from a current member in the current generation. */
export interface Generation {
  readonly id: number;
  readonly memberId: string;
}

interface Standing extends Generation {
  readonly commits: PartitionBatcher<Position, Outcome>;
}

export interface TenureContext {
  readonly topic: string;
  readonly coordinator: Coordinator;
  readonly clock: Clock;
  readonly heartbeat: (generation: Generation) => Promise<number>;
  /** Called when Kafka says that the generation is over. */
  readonly onStale: () => void;
}

/**
 * One member's tenures. Kafka fences by generation and knows nothing of partitions, so a commit is
 * sent only under a generation in which its tenure is known to be unbroken.
 */
export class Tenures {
  private standing: Standing | undefined;
  private held = new Map<number, Tenure>();
  private change = deferred();
  /** Not the line for JoinGroup, on which a commit would wait for the whole rebalance. */
  private readonly commitLine: CoordinatorLine;

  constructor(private readonly context: TenureContext) {
    this.commitLine = context.coordinator.line();
  }

  get partitions(): number[] {
    return [...this.held.keys()];
  }

  /** Moves on to a new generation, and returns its tenures. */
  advance(generation: Generation, { active, ownedSince }: Grant): Tenure[] {
    const before = this.standing;
    const isUnbroken = (partition: number): boolean =>
      before?.memberId === generation.memberId &&
      (generation.id === before.id + 1 || (ownedSince[partition] ?? Infinity) <= before.id);
    const tenures = active.map(
      (partition) =>
        (isUnbroken(partition) ? this.held.get(partition) : undefined) ?? this.begin(partition),
    );
    this.replace({ ...generation, commits: this.commitBatcher(generation) }, tenures);
    return tenures;
  }

  endAll(): void {
    this.replace(undefined, []);
  }

  close(): void {
    this.endAll();
    this.commitLine.close();
  }

  private replace(standing: Standing | undefined, tenures: readonly Tenure[]): void {
    this.standing = standing;
    this.held = new Map(tenures.map((tenure) => [tenure.partition, tenure]));
    this.change.resolve();
    this.change = deferred();
  }

  private begin(partition: number): Tenure {
    const { clock, coordinator } = this.context;
    const tenure: Tenure = {
      partition,
      commit: (position) =>
        withDeadline(clock, `store a position of the group ${coordinator.group}`, (deadline) =>
          this.commit(tenure, position, deadline),
        ),
      confirm: () =>
        withDeadline(clock, 'answer a heartbeat', (deadline) =>
          this.confirm(tenure, deadline),
        ).catch(() => false),
    };
    return tenure;
  }

  private async commit(tenure: Tenure, position: Position, deadline: Deadline): Promise<void> {
    const { topic, coordinator } = this.context;
    const question = { topic, partition: tenure.partition, value: position };
    while (!deadline.passed) {
      const standing = this.standingOf(tenure);
      if (!standing) throw new TenureEndedError(coordinator.group, tenure.partition);
      const { errorCode } = await standing.commits.ask(question, deadline);
      if (errorCode === Code.none) return;
      await this.outlast(standing, errorCode, 'store a position of');
    }
  }

  private async confirm(tenure: Tenure, deadline: Deadline): Promise<boolean> {
    while (!deadline.passed) {
      const standing = this.standingOf(tenure);
      if (!standing) break;
      const code = await this.context.heartbeat(standing);
      // A rebalance that is still gathering members has given nothing away.
      const current = code === Code.none || code === Code.rebalanceInProgress;
      if (current) return this.standingOf(tenure) !== undefined;
      await this.outlast(standing, code, 'take a heartbeat for');
    }
    return false;
  }

  /** Waits until the refused generation has been replaced. Kafka stored nothing under it. */
  private async outlast(refused: Standing, code: number, action: string): Promise<void> {
    const expelled = code === Code.unknownMemberId;
    if (!expelled && code !== Code.illegalGeneration && code !== Code.rebalanceInProgress) {
      throw this.context.coordinator.refusal(code, action);
    }
    if (this.standing !== refused) return;
    this.context.onStale();
    if (expelled) this.endAll();
    else await this.change.promise;
  }

  private standingOf(tenure: Tenure): Standing | undefined {
    return this.held.get(tenure.partition) === tenure ? this.standing : undefined;
  }

  private commitBatcher({ id, memberId }: Generation): PartitionBatcher<Position, Outcome> {
    return new PartitionBatcher<Position, Outcome>(this.context.clock, async (questions) => {
      const { responses } = await this.commitLine.request('OffsetCommit', {
        groupId: this.context.coordinator.group,
        groupGenerationId: id,
        memberId,
        topics: byTopic(questions, ({ value: { offset, metadata } }) => ({ offset, metadata })),
      });
      return byName(responses);
    });
  }
}
