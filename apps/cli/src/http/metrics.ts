import type { Context } from '@tocsin/journal';
import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import type { Roles } from './roles';

/** The default of 10 ms would wake an idle process a hundred times a second. */
const EVENT_LOOP_SAMPLE_MS = 100;

export function createRegistry({ clockCheck }: Context, roles: Roles): Registry {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: EVENT_LOOP_SAMPLE_MS });

  const gauge = (name: string, help: string, read: () => number): Gauge =>
    new Gauge({
      name,
      help,
      registers: [registry],
      collect() {
        this.set(read());
      },
    });
  gauge('tocsin_clock_trusted', "1 while this clock agrees with the log's.", () =>
    Number(clockCheck.trusted),
  );
  gauge(
    'tocsin_partitions_serving',
    'Partitions that this process owns.',
    () => roles.processor?.readiness.serving.length ?? 0,
  );
  gauge(
    'tocsin_partitions_warm',
    'Partitions that it owns or could take over at once.',
    () => roles.processor?.readiness.warm.length ?? 0,
  );
  return registry;
}
