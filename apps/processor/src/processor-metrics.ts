import type { PartitionLoad } from '@tocsin/cluster';
import type { Readiness } from '@tocsin/log';
import { gauge, labelled, type Metric } from '@tocsin/telemetry';

export interface ProcessorFigures extends Readiness {
  /** Of each partition that is being served. */
  readonly loads: readonly PartitionLoad[];
  readonly recordsToRestore: number;
  readonly openBreakers: number;
}

export function processorMetrics(figures: ProcessorFigures): Metric[] {
  const { serving, warm, loads, recordsToRestore, openBreakers } = figures;
  const total = (name: keyof PartitionLoad): number =>
    loads.reduce((sum, load) => sum + (load[name] ?? 0), 0);
  return [
    gauge('tocsin_partitions_serving', 'Partitions that this process owns.', serving.length),
    gauge(
      'tocsin_partitions_warm',
      'Partitions that it owns or could take over at once.',
      warm.length,
    ),
    gauge(
      'tocsin_restore_remaining_records',
      'Journal records to replay before its other partitions are warm.',
      recordsToRestore,
    ),
    gauge('tocsin_leases_open', 'Attempts that have been issued and not ended.', total('inFlight')),
    gauge(
      'tocsin_lag_records',
      "Records of its partitions' topics that a reader has yet to take.",
      labelled('reader', { processor: total('inboxLag'), dispatcher: total('dispatcherLag') }),
    ),
    gauge('tocsin_breakers_open', 'Circuit breakers that are open here.', openBreakers),
  ];
}
