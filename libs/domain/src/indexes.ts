import { laneOf } from './lane';
import { runsKey, tagKey } from './row-keys';
import {
  expiryOf,
  hasEnded,
  isCancellable,
  issueAtOf,
  isUpcoming,
  type Row,
  type Trigger,
} from './rows';
import type { Schedule } from './schedules/schedule';

/**
 * An index is a sorted list of entries, each of which points to a row. Most are sorted by the
 * moment that the row waits for.
 *
 * - `due`: pending triggers, by when their next attempt is issued.
 * - `lane`: the same triggers, in a list for each lane and priority.
 * - `expiry`: those of them that have an expiry.
 * - `leased`: triggers in flight, by their lease's end.
 * - `ended`, `dead`, `writers`: rows to forget, by the start of one of three retentions.
 * - `jobs`: jobs that are under way.
 * - `tag`: triggers that a cancel would change, in a list for each tag, by their `jobsBefore`.
 *   Each schedule has such a list too, of its unfinished runs other than the upcoming one.
 * - `asleep`: schedules that have a time to wake.
 * - `global`: schedules that several regions have.
 */
export type IndexName =
  | 'due'
  | 'lane'
  | 'expiry'
  | 'leased'
  | 'ended'
  | 'dead'
  | 'writers'
  | 'jobs'
  | 'tag'
  | 'asleep'
  | 'global';

export interface IndexEntry {
  readonly index: IndexName;
  readonly at: number;
  readonly key: string;
  /**
   * In `due`, `lane` and `leased` this is the trigger's lane, so that an owner can choose what to
   * fire without reading rows. In `tag` it names the list. Elsewhere it is empty.
   */
  readonly lane: string;
  readonly priority: number;
}

export interface Retention {
  /** For finished triggers that are not dead letters, aliases, rejections and idempotency keys. */
  readonly endedMs: number;
  readonly deadLetterMs: number;
}

/** No duplicate of a writer's frame can be this late, nor a question about its job. */
const WRITER_RETENTION_MS = 24 * 60 * 60 * 1000;

/** An entry with no lane. With no key either, it is a cursor before all entries of its time. */
export function entryOn(index: IndexName, at = 0, key = ''): IndexEntry {
  return { index, at: Math.max(0, at), key, lane: '', priority: 0 };
}

/**
 * A row's entries. The first is for what the row is waiting for. A row with no entries is deleted
 * along with another row, or never.
 */
export function indexEntriesOf(row: Row, key: string): IndexEntry[] {
  switch (row.type) {
    case 'Trigger':
      return withTags(entriesOfTrigger(row, key), row);
    case 'Alias':
    case 'Rejection':
      return [entryOn('ended', row.at, key)];
    // Another region may be away for days, and come back with its copy.
    case 'Tombstone':
      return [entryOn(row.goneAt === null ? 'ended' : 'dead', row.at, key)];
    case 'Writer':
      return [entryOn('writers', row.at, key)];
    case 'Reservation':
      return row.replacedAt === null ? [] : [entryOn('ended', row.replacedAt, key)];
    case 'Job':
      return [
        row.endedAt === null
          ? entryOn('jobs', row.startedAt, key)
          : entryOn('writers', row.endedAt, key),
      ];
    case 'Schedule':
      return entriesOfSchedule(row, key);
    case 'KeyHolder':
    case 'Source':
    case 'LatestNotice':
    case 'JobBoard':
    case 'TagBlock':
    case 'RunBlock':
      return [];
  }
}

export function entryOnList(list: string, at: number, key: string): IndexEntry {
  return { ...entryOn('tag', at, key), lane: list };
}

function withTags(entries: IndexEntry[], trigger: Trigger): IndexEntry[] {
  const { triggerId, registration, status, jobsBefore } = trigger;
  if (status !== 'in_flight' && !isCancellable(trigger)) return entries;
  const { caller, tags, schedule } = registration;
  for (const tag of tags) entries.push(entryOnList(tagKey(caller, tag), jobsBefore, triggerId));
  if (schedule && !hasEnded(trigger) && !isUpcoming(trigger)) {
    entries.push(entryOnList(runsKey(caller, schedule.name), jobsBefore, triggerId));
  }
  return entries;
}

/** Whether a pending trigger still waits where an entry says. An update can move it. */
export function waitsAt(trigger: Trigger, entry: IndexEntry): boolean {
  const { status, registration } = trigger;
  return (
    status === 'pending' &&
    entry.at === Math.max(0, issueAtOf(trigger)) &&
    entry.priority === registration.priority &&
    entry.lane === laneOf(trigger)
  );
}

function entriesOfSchedule({ definition, progress }: Schedule, key: string): IndexEntry[] {
  const entries = progress.wakeAt === null ? [] : [entryOn('asleep', progress.wakeAt, key)];
  return definition.regions ? [...entries, entryOn('global', 0, key)] : entries;
}

function entriesOfTrigger(trigger: Trigger, key: string): IndexEntry[] {
  const { registration, status, statusAt } = trigger;
  if (status === 'failed') return [entryOn('dead', statusAt, key)];
  if (status !== 'pending' && status !== 'in_flight') return [entryOn('ended', statusAt, key)];

  const { priority } = registration;
  const at = Math.max(0, status === 'pending' ? issueAtOf(trigger) : statusAt);
  const lane = laneOf(trigger);
  if (status === 'in_flight') return [{ index: 'leased', at, key, lane, priority }];
  const entries: IndexEntry[] = [
    { index: 'due', at, key, lane, priority },
    { index: 'lane', at, key, lane, priority },
  ];
  const expiresAt = expiryOf(trigger);
  if (expiresAt !== null) entries.push(entryOn('expiry', expiresAt + 1, key));
  return entries;
}

/** Orders the entries of one index as a store does. */
export function compareEntries(a: IndexEntry, b: IndexEntry): number {
  return a.at - b.at || (a.key < b.key ? -1 : Number(a.key > b.key));
}

/** A cursor just before this entry. It works because a prefix of a key sorts before the key. */
export function cursorBefore(entry: IndexEntry): IndexEntry {
  return { ...entry, key: entry.key.slice(0, -1) };
}

/**
 * How long after an entry's time its row is forgotten. Entries hold the moment at which a retention
 * starts, not ends, so that a changed setting applies to every row. Unfinished triggers stay.
 */
export function retentionMsOf(index: IndexName, retention: Retention): number {
  switch (index) {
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
