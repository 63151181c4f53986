import { hasEnded, partitionOf } from '@tocsin/domain';
import { wasAccepted } from '../history';
import { YEAR_MS } from '../registers';
import type { Cluster } from '../world/cluster';
import { Ledger } from './ledger';

/** Follows the journals of a healed cluster, to tell when it has done all that it owes. */
export class Progress {
  private readonly ledgers: readonly Ledger[];

  constructor(private readonly cluster: Cluster) {
    const { topics } = cluster.world;
    this.ledgers = topics.partitions.map(
      (partition) => new Ledger(cluster.broker.partition(topics.journal(partition)).records),
    );
  }

  /** One thing that is still owed, in words. */
  debt(): string | undefined {
    const { broker, machines, world } = this.cluster;
    const { clock, history, topics } = world;
    const late = machines.find(({ process }) => process?.state !== 'started');
    if (late) return `the process on ${late.name} is still ${late.process?.state ?? 'down'}`;

    const published = new Set(broker.partition(topics.dlq).records.map(({ key }) => String(key)));
    for (const ledger of this.ledgers) {
      for (const row of ledger.readTo().rows.values()) {
        if (row.type !== 'Trigger' || hasEnded(row)) continue;
        const isFarOff = row.registration.fireAt > clock.now() + YEAR_MS / 2;
        if (!isFarOff) return `${row.triggerId} is still ${row.status}`;
      }
      for (const { triggerId, happenings } of ledger.stories.values()) {
        const isDead = happenings.some(({ event }) => event.type === 'TriggerDeadLettered');
        if (isDead && !published.has(triggerId)) return `${triggerId} has not reached dlq`;
      }
    }
    for (const { input } of history.registers.filter(wasAccepted)) {
      const ledger = this.ledgers[partitionOf(input.triggerId, topics.partitionCount)];
      if (!ledger?.stories.has(input.triggerId)) return `${input.triggerId} is not in the journal`;
    }
    return undefined;
  }
}
