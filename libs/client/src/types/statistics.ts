import type { Time, TriggerStatus } from './triggers';

/** The last hour by default. Give `windowSeconds` or `from`, not both. */
export interface StatsWindow {
  windowSeconds?: number;
  from?: Time;
  to?: Time;
}

export interface Activity {
  registered: number;
  attempts: number;
  delivered: number;
  retried: number;
  failed: number;
  cancelled: number;
  expired: number;
  /** Null if there was no attempt. */
  lateness: { p50Ms: number; p90Ms: number; p99Ms: number; maxMs: number } | null;
}

export interface Stats {
  /** Of all history, whatever the window. */
  counts: Record<TriggerStatus, number>;
  from: string;
  to: string;
  stepSeconds: number;
  totals: Activity;
  rates: Record<`${'registered' | 'attempts' | 'delivered' | 'failed'}PerSecond`, number>;
  series: (Activity & { at: string })[];
  /** When pending triggers fall due. */
  upcoming: {
    nextAt: string | null;
    overdue: number;
    minutes: { at: string; count: number }[];
    hours: { at: string; count: number }[];
  };
  lagMs: number;
}

export interface Destination {
  /** A URL's scheme, host and port, or `kafka:` and a topic. */
  destination: string;
  breaker: 'closed' | 'open' | 'unknown';
  openSince: string | null;
  nextProbeAt: string | null;
  pending: number;
  /** Pending triggers that are due. */
  backlog: number;
  inFlight: number;
  deadLetters: number;
  oldestDueAt: string | null;
}
