import type { Row } from './rows';
import type { TriggerStatus } from './trigger';

/** What a row is waiting for: its attempt, its lease's end, or the end of one of three retentions. */
export type AgendaName = 'due' | 'leased' | 'ended' | 'dead' | 'writers';

export interface AgendaEntry {
  readonly agenda: AgendaName;
  readonly at: number;
  readonly key: string;
}

export interface Retention {
  /** For delivered and cancelled triggers, aliases, rejections and idempotency keys. */
  readonly endedMs: number;
  readonly deadLetterMs: number;
}

/** No duplicate of a writer's frame can be this late. */
const WRITER_RETENTION_MS = 24 * 60 * 60 * 1000;

const AGENDA_OF_STATUS: Record<TriggerStatus, AgendaName> = {
  pending: 'due',
  in_flight: 'leased',
  delivered: 'ended',
  cancelled: 'ended',
  expired: 'ended',
  failed: 'dead',
};

/** Every row but a reservation, which goes with its trigger, is on exactly one agenda. */
export function agendaEntryOf(row: Row, key: string): AgendaEntry | undefined {
  switch (row.type) {
    case 'Trigger':
      return { agenda: AGENDA_OF_STATUS[row.status], at: Math.max(0, row.statusAt), key };
    case 'Alias':
    case 'Rejection':
      return { agenda: 'ended', at: row.at, key };
    case 'Writer':
      return { agenda: 'writers', at: row.at, key };
    case 'Reservation':
      return undefined;
  }
}

/**
 * How long after an entry's time its row is forgotten. Entries hold the moment at which a retention
 * starts, not ends, so that a changed setting applies to every row. Unfinished triggers stay.
 */
export function retentionMsOf(agenda: AgendaName, retention: Retention): number {
  switch (agenda) {
    case 'ended':
      return retention.endedMs;
    case 'dead':
      return retention.deadLetterMs;
    case 'writers':
      return WRITER_RETENTION_MS;
    case 'due':
    case 'leased':
      return Infinity;
  }
}
