import {
  type Appended,
  type LogRecord,
  MAX_APPEND_BYTES,
  type NewRecord,
  type TopicPartition,
} from '@tocsin/log';
import { describeRecord } from '../describe';
import { Group } from './group';
import type { World } from './world';

export interface StoredPartition {
  /** Trimmed records stay here, out of the processes' reach, for the checks to read. */
  readonly records: LogRecord[];
  start: number;
  readonly waiting: Set<() => void>;
}

/** The far side of every `SimulatedLog`. It loses nothing: all faults are on the way to it. */
export class Broker {
  private readonly partitions = new Map<string, StoredPartition>();
  private readonly groups = new Map<string, Group>();

  constructor(private readonly world: World) {}

  partition({ topic, partition }: TopicPartition): StoredPartition {
    const name = `${topic}[${partition}]`;
    let stored = this.partitions.get(name);
    if (!stored)
      this.partitions.set(name, (stored = { records: [], start: 0, waiting: new Set() }));
    return stored;
  }

  group(name: string): Group {
    let group = this.groups.get(name);
    if (!group) this.groups.set(name, (group = new Group(this.world, name)));
    return group;
  }

  append(writer: string, to: TopicPartition, added: readonly NewRecord[]): Appended {
    const { world } = this;
    const { records, waiting } = this.partition(to);
    const first = { offset: records.length, appendedAt: world.clock.now() };
    const bytes = added.reduce((sum, { key, value }) => sum + value.length + (key?.length ?? 0), 0);
    if (bytes > MAX_APPEND_BYTES) world.violate('log contract', `an append of ${bytes} bytes`);
    for (const { key, value } of added) {
      const offset = records.length;
      records.push({ key, value, offset, appendedAt: first.appendedAt });
      world.trace(
        writer,
        () => `${to.topic}[${to.partition}]@${offset} ${describeRecord(world.topics, to, value)}`,
      );
    }
    const woken = [...waiting];
    waiting.clear();
    for (const wake of woken) wake();
    return first;
  }

  trim(writer: string, where: TopicPartition, beforeOffset: number): void {
    const { world } = this;
    const stored = this.partition(where);
    if (beforeOffset <= stored.start) return;
    stored.start = beforeOffset;
    const name = `${where.topic}[${where.partition}]`;
    world.trace(writer, () => `trims ${name} before ${beforeOffset}`);
    if (where.topic !== world.topics.journalTopic) return world.count('inbox trimmed');

    world.count('journal trimmed');
    for (const group of world.topics.requiredReaders) {
      const offset = this.group(group).positions.get(where.partition)?.offset ?? 0;
      if (offset >= beforeOffset) continue;
      world.violate(
        'promise 1',
        `${name} was trimmed to ${beforeOffset}, ${group} is at ${offset}`,
      );
    }
  }

  /** Stands for a round of heartbeats. */
  tick(): void {
    for (const group of this.groups.values()) group.tick();
  }
}
