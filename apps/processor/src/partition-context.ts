import type { RegionLink } from '@tocsin/cluster';
import type { Control } from '@tocsin/control';
import type { TopicPartition } from '@tocsin/log';
import type { Context } from '@tocsin/runtime';
import { type KeyValueStore, PartitionStore } from '@tocsin/store';
import type { ProcessorSettings } from './processor-settings';

/**
 * What one session on a partition works with. A session lasts from opening the replica until it is
 * given up, and the signal aborts at its end.
 */
export interface PartitionContext extends Context, Pick<ProcessorContext, 'control' | 'regions'> {
  readonly inbox: TopicPartition;
  readonly journal: TopicPartition;
  readonly store: PartitionStore;
  readonly settings: ProcessorSettings;
  readonly signal: AbortSignal;
}

export interface ProcessorContext extends Context {
  readonly keyValueStore: KeyValueStore;
  /** Left out where nothing follows the control topic, and so no archive can be kept. */
  readonly control?: Pick<Control, 'hasArchive'>;
  /** Left out unless the cluster is a region. */
  readonly regions?: RegionLink | undefined;
  readonly settings: ProcessorSettings;
}

export function partitionContext(
  context: ProcessorContext,
  partition: number,
  signal: AbortSignal,
): PartitionContext {
  return {
    ...context,
    logger: context.logger.child({ partition }),
    inbox: context.topics.inbox(partition),
    journal: context.topics.journal(partition),
    store: new PartitionStore(context.keyValueStore, partition, context.format),
    signal,
  };
}
