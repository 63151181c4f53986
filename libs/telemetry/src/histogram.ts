import type { Metric, Sample } from './metrics';

/** Counts durations in fixed buckets. An observation allocates nothing. */
export class Histogram {
  private readonly buckets: { readonly upToMs: number; count: number }[];
  private sumMs = 0;

  /** @param boundsMs In rising order. A bucket includes its bound. */
  constructor(boundsMs: readonly number[]) {
    this.buckets = [...boundsMs, Infinity].map((upToMs) => ({ upToMs, count: 0 }));
  }

  observe(durationMs: number): void {
    this.sumMs += durationMs;
    for (const bucket of this.buckets) {
      if (durationMs > bucket.upToMs) continue;
      bucket.count++;
      return;
    }
  }

  /** In seconds, as Prometheus likes it. */
  toMetric(name: string, help: string): Metric {
    const samples: Sample[] = [];
    let total = 0;
    for (const { upToMs, count } of this.buckets) {
      total += count;
      const le = upToMs === Infinity ? '+Inf' : upToMs / 1000;
      samples.push({ suffix: '_bucket', labels: { le }, value: total });
    }
    samples.push(
      { suffix: '_sum', labels: {}, value: this.sumMs / 1000 },
      { suffix: '_count', labels: {}, value: total },
    );
    return { name, help, type: 'histogram', samples, aggregator: 'sum' };
  }
}
