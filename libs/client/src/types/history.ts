import type { Problem } from '../errors';
import type { Attempt, Time, TriggerStatus } from './triggers';

export interface TriggerFilter {
  status?: TriggerStatus;
  tag?: string;
  queue?: string;
  schedule?: string;
  /** `from` and `to` bound `fireAt`. */
  from?: Time;
  to?: Time;
  order?: 'asc' | 'desc';
}

export interface TriggerEvent extends Partial<Attempt> {
  /** Such as `TriggerRegistered` or `TriggerDelivered`. */
  type: string;
  at: string;
  fireAt?: string;
  isReplacement?: boolean;
  dueAt?: string;
  nextAttemptAt?: string;
  reason?: string;
  problem?: Problem;
  attempt?: number;
  latenessMs?: number | null;
}

export interface DeadLetterFilter {
  /** A URL's scheme, host and port, or `kafka:` and a topic. */
  destination?: string;
  error?: string;
  tag?: string;
  queue?: string;
  failedFrom?: Time;
  failedTo?: Time;
}

export interface DeadLetterGroup {
  destination: string;
  error: string;
  count: number;
  firstFailedAt: string;
  lastFailedAt: string;
}

export interface Replay extends DeadLetterFilter {
  /** Without it, all are due at once. */
  ratePerSecond?: number;
  dryRun?: boolean;
}

export interface ReplayCounts {
  replayed: number;
  skipped: number;
  /** In the log, but their result was not known in time. */
  undecided: number;
}
