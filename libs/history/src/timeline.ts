import type { AttemptResult, RejectionReason } from '@tocsin/domain';

export interface Attempt extends AttemptResult {
  /** Counts from 1, and from 1 again after a replay. */
  readonly number: number;
  /** From when it was due to when it started. Null if the journal no longer tells the former. */
  readonly latenessMs: number | null;
}

export type Happening =
  | { readonly type: 'TriggerRegistered'; readonly fireAt: number }
  | {
      readonly type: 'TriggerUpdated';
      readonly fireAt: number;
      readonly nextAttemptAt: number | null;
      readonly isReplacement: boolean;
    }
  | { readonly type: 'TriggerRejected'; readonly reason: RejectionReason }
  | { readonly type: 'TriggerFired'; readonly attempt: number; readonly dueAt: number }
  | { readonly type: 'LeaseReleased'; readonly reason: string; readonly nextAttemptAt: number }
  | { readonly type: 'TriggerDelivered'; readonly result: Attempt }
  | { readonly type: 'TriggerRetried'; readonly result: Attempt; readonly nextAttemptAt: number }
  | {
      readonly type: 'TriggerDeadLettered' | 'TriggerCancelled' | 'TriggerExpired';
      readonly result: Attempt | null;
    }
  | { readonly type: 'TriggerCancelRequested' }
  | { readonly type: 'TriggerReplayed'; readonly nextAttemptAt: number }
  /** It came by an import, or from a snapshot of a trimmed journal, without its earlier events. */
  | { readonly type: 'TriggerImported' | 'TriggerRestored' };

export type TimelineEntry = Happening & { readonly at: number };

/** A longer timeline keeps its first entries and its latest. */
export const MAX_TIMELINE_ENTRIES = 250;
export const FIRST_ENTRIES_KEPT = 10;

export interface Timeline {
  readonly triggerId: string;
  /** Oldest first. */
  readonly entries: readonly TimelineEntry[];
  /** How many entries were dropped, after the first `FIRST_ENTRIES_KEPT`. */
  readonly omitted: number;
}
