import type { Context } from '@tocsin/journal';
import { gauge, type Metric, type MetricSource } from '@tocsin/telemetry';
import { AggregatorRegistry, collectDefaultMetrics, Registry } from 'prom-client';

/** The default of 10 ms would wake an idle process a hundred times a second. */
const EVENT_LOOP_SAMPLE_MS = 100;
/** Only a counter's name may end so. Each is the sum of another gauge, which stays. */
const MISNAMED_GAUGES = [
  'nodejs_active_handles_total',
  'nodejs_active_requests_total',
  'nodejs_active_resources_total',
];

/** What a scrape gets: the figures of Node, of the process, and of each role in it. */
export class MetricsPage {
  private readonly runtime = new Registry();

  constructor(
    private readonly context: Context,
    private readonly roles: { readonly metricSources: readonly (MetricSource | undefined)[] },
  ) {
    collectDefaultMetrics({
      register: this.runtime,
      eventLoopMonitoringPrecision: EVENT_LOOP_SAMPLE_MS,
    });
    for (const name of MISNAMED_GAUGES) this.runtime.removeSingleMetric(name);
  }

  async render(): Promise<string> {
    const ofRoles = await Promise.all(
      this.roles.metricSources.map(async (source) => (await source?.measure()) ?? []),
    );
    const metrics = [...this.ofProcess(), ...ofRoles.flat()];
    const ours = AggregatorRegistry.aggregate([metrics.map(forPromClient)]);
    return (await Promise.all([ours.metrics(), this.runtime.metrics()])).join('\n');
  }

  private ofProcess(): Metric[] {
    const { clockCheck, topics } = this.context;
    return [
      gauge(
        'tocsin_clock_trusted',
        "1 while this clock agrees with the log's.",
        Number(clockCheck.trusted),
      ),
      gauge('tocsin_partitions', 'Partitions that the cluster has.', topics.partitionCount),
    ];
  }
}

/** Aggregation is prom-client's one way to take figures that were kept elsewhere. */
function forPromClient({ name, help, type, samples }: Metric): object {
  const values = samples.map(({ value, labels, suffix = '' }) => ({
    metricName: name + suffix,
    labels,
    value,
  }));
  return { name, help, type, values, aggregator: 'sum' };
}
