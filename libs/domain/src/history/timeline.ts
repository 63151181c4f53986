import type { AttemptResult } from '../trigger';

/** The last two replace earlier events that are not known, after an import or a trimmed journal. */
export const TIMELINE_ENTRY_TYPES = [
  'TriggerRegistered',
  'TriggerUpdated',
  'TriggerRejected',
  'TriggerFired',
  'LeaseReleased',
  'TriggerDelivered',
  'TriggerRetried',
  'TriggerDeadLettered',
  'TriggerCancelRequested',
  'TriggerCancelled',
  'TriggerExpired',
  'TriggerReplayed',
  'TriggerImported',
  'TriggerRestored',
] as const;

/** One step in a trigger's life. What does not apply to it is null. */
export interface TimelineEntry {
  readonly type: (typeof TIMELINE_ENTRY_TYPES)[number];
  readonly at: number;
  readonly fireAt: number | null;
  readonly isReplacement: boolean | null;
  /** Counts from 1, and from 1 again after a replay. */
  readonly attempt: number | null;
  /** When the attempt was due. */
  readonly dueAt: number | null;
  readonly result: AttemptResult | null;
  /** Why an attempt that was issued was not made. For a firing, its `WaitCause`. For an update, what changed. */
  readonly reason: string | null;
  readonly nextAttemptAt: number | null;
}

/** A longer timeline keeps its first entries and its latest. */
export const MAX_TIMELINE_ENTRIES = 250;
export const FIRST_ENTRIES_KEPT = 10;

export function latenessMsOf({ dueAt, result }: TimelineEntry): number | null {
  return dueAt === null || result === null ? null : Math.max(0, result.startedAt - dueAt);
}
