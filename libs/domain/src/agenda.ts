import { laneOf } from './lane';
import type { Row, Trigger } from './rows';

/**
 * An agenda lists rows by the moment that they wait for.
 *
 * - `due`: pending triggers, by their next attempt.
 * - `lane`: the same triggers, in a list for each lane and priority.
 * - `expiry`: those of them that have an expiry.
 * - `leased`: triggers in flight, by their lease's end.
 * - `ended`, `dead`, `writers`: the start of one of three retentions.
 */
export type AgendaName = 'due' | 'lane' | 'expiry' | 'leased' | 'ended' | 'dead' | 'writers';

export interface AgendaEntry {
  readonly agenda: AgendaName;
  readonly at: number;
  readonly key: string;
  /** Empty except on `due`, `lane` and `leased`. It lets an owner share out turns without a read. */
  readonly lane: string;
  readonly priority: number;
}

export interface Retention {
  /** For finished triggers that are not dead letters, aliases, rejections and idempotency keys. */
  readonly endedMs: number;
  readonly deadLetterMs: number;
}

/** No duplicate of a writer's frame can be this late. */
const WRITER_RETENTION_MS = 24 * 60 * 60 * 1000;

/** An entry with no lane. With no key either, it marks the place before all entries of its time. */
export function entryOn(agenda: AgendaName, at = 0, key = ''): AgendaEntry {
  return { agenda, at: Math.max(0, at), key, lane: '', priority: 0 };
}

/** Every row but a reservation, which goes with its trigger, is on an agenda. */
export function agendaEntriesOf(row: Row, key: string): AgendaEntry[] {
  switch (row.type) {
    case 'Trigger':
      return entriesOfTrigger(row, key);
    case 'Alias':
    case 'Rejection':
      return [entryOn('ended', row.at, key)];
    case 'Writer':
      return [entryOn('writers', row.at, key)];
    case 'Reservation':
      return [];
  }
}

function entriesOfTrigger({ registration, status, statusAt }: Trigger, key: string): AgendaEntry[] {
  if (status === 'failed') return [entryOn('dead', statusAt, key)];
  if (status !== 'pending' && status !== 'in_flight') return [entryOn('ended', statusAt, key)];

  const { expiresAt, priority } = registration;
  const [at, lane] = [Math.max(0, statusAt), laneOf(registration)];
  if (status === 'in_flight') return [{ agenda: 'leased', at, key, lane, priority }];
  const entries: AgendaEntry[] = [
    { agenda: 'due', at, key, lane, priority },
    { agenda: 'lane', at, key, lane, priority },
  ];
  if (expiresAt !== null) entries.push(entryOn('expiry', expiresAt + 1, key));
  return entries;
}

/** Orders the entries of one agenda as a store does. */
export function compareEntries(a: AgendaEntry, b: AgendaEntry): number {
  return a.at - b.at || (a.key < b.key ? -1 : Number(a.key > b.key));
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
    default:
      return Infinity;
  }
}
