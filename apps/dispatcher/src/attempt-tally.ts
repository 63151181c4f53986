import type { AttemptResult, TriggerFired } from '@tocsin/domain';
import { counter, Histogram, labelled, type Metric } from '@tocsin/telemetry';
import type { SendOutcome } from './sender';

const LATENESS_BOUNDS_MS = [
  10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000, 60_000, 300_000, 3_600_000,
];
const DURATION_BOUNDS_MS = [5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000, 60_000];

/** What came of one dispatcher's attempts. No lease is sent twice, so none is counted twice. */
export class AttemptTally {
  private readonly outcomes = {
    delivered: 0,
    http_3xx: 0,
    http_4xx: 0,
    http_5xx: 0,
    error: 0,
    not_tried: 0,
  };
  private readonly lateness = new Histogram(LATENESS_BOUNDS_MS);
  private readonly duration = new Histogram(DURATION_BOUNDS_MS);

  count({ dueAt }: TriggerFired, outcome: SendOutcome): void {
    if (outcome.type === 'NotTried') {
      this.outcomes.not_tried++;
      return;
    }
    const { result } = outcome;
    this.outcomes[nameOf(result)]++;
    this.lateness.observe(Math.max(0, result.startedAt - dueAt));
    this.duration.observe(result.durationMs);
  }

  get metrics(): Metric[] {
    return [
      counter(
        'tocsin_attempts_total',
        'Attempts that have ended, by outcome.',
        labelled('outcome', this.outcomes),
      ),
      this.lateness.toMetric(
        'tocsin_attempt_lateness_seconds',
        'From when an attempt was due to when it started.',
      ),
      this.duration.toMetric(
        'tocsin_attempt_duration_seconds',
        'From the start of an attempt to its end.',
      ),
    ];
  }
}

function nameOf({ error, statusCode }: AttemptResult): keyof AttemptTally['outcomes'] {
  if (error === null) return 'delivered';
  if (statusCode === null || statusCode < 300) return 'error';
  if (statusCode < 400) return 'http_3xx';
  return statusCode < 500 ? 'http_4xx' : 'http_5xx';
}
