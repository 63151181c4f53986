import type { Clock } from '@tocsin/system';

import type { TopicPartition } from '../../log';
import type { Broker, Cluster } from '../cluster';
import type { Connection } from '../network';
import { type Append, TopicQueue } from './topic-queue';

/** A connection is opened only when those before it are busy. */
const MAX_CONNECTIONS = 16;
const MAX_STUCK_CONNECTIONS = MAX_CONNECTIONS / 2;
/** How long a topic that was stuck is remembered as such, when nothing waits for it. */
const STUCK_MEMORY_MS = 60_000;

/**
 * The appends to foreign topics at one broker. A broker answers a request only when all of it is
 * replicated, and serves a connection's requests in turn. So topics share neither.
 */
export class Outbox {
  private readonly queues = new Map<string, TopicQueue>();
  /** Those with appends and no request under way, in turn. */
  private readonly waiting = new Set<TopicQueue>();
  private readonly stuckAt = new Map<string, number>();
  private readonly idle: Connection[];
  private stuckUnderWay = 0;
  private scheduled = false;

  constructor(
    leader: Broker,
    private readonly cluster: Cluster,
    private readonly clock: Clock,
  ) {
    this.idle = Array.from({ length: MAX_CONNECTIONS }, (_, index) =>
      leader.connectionFor(`appends ${index}`),
    );
  }

  add({ topic, partition }: TopicPartition, append: Append): void {
    let queue = this.queues.get(topic);
    if (!queue) {
      queue = new TopicQueue(topic, this.cluster, this.clock);
      this.queues.set(topic, queue);
      this.waiting.add(queue);
      this.schedule();
    }
    queue.add(partition, append);
  }

  /** Waits for the end of the tick, so that appends that are made together travel together. */
  private schedule(): void {
    if (this.scheduled || this.waiting.size === 0) return;
    this.scheduled = true;
    this.clock.after(0, () => {
      this.scheduled = false;
      this.serve();
    });
  }

  private serve(): void {
    const forgetBefore = this.clock.monotonic() - STUCK_MEMORY_MS;
    for (const [topic, at] of this.stuckAt) if (at < forgetBefore) this.stuckAt.delete(topic);
    for (const queue of this.waiting) {
      const wasStuck = this.stuckAt.has(queue.topic);
      if (wasStuck && this.stuckUnderWay >= MAX_STUCK_CONNECTIONS) continue;
      const connection = this.idle.pop();
      if (!connection) return;
      this.waiting.delete(queue);
      void this.send(queue, connection, wasStuck);
    }
  }

  private async send(queue: TopicQueue, connection: Connection, wasStuck: boolean): Promise<void> {
    if (wasStuck) this.stuckUnderWay++;
    await queue.sendSome(connection);
    if (wasStuck) this.stuckUnderWay--;
    this.idle.push(connection);

    if (queue.isStuck) this.stuckAt.set(queue.topic, this.clock.monotonic());
    else this.stuckAt.delete(queue.topic);
    if (queue.isEmpty) this.queues.delete(queue.topic);
    else this.waiting.add(queue);
    this.schedule();
  }
}
