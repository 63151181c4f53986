import { callerOf, hasEnded, type HistoryRecord, type Recorded } from '@tocsin/domain';
import { type FormatVersion, OLDEST_FORMAT, recordFormat } from '@tocsin/formats';
import {
  decoding,
  type Filing,
  type KeyValueStore,
  type Place,
  type RowChange,
  type Table,
  type Write,
} from '@tocsin/store';
import { fireAtOf, otherListingsOf, statusOf } from './facets';
import type { Floors } from './floors';
import { type Keys, type RetentionName, storedTime, timeText } from './keys';
import { RunResultsDraft } from './run-results';
import { tallyAfter, TallyDraft } from './tallies';

/** The store cannot tell an empty value from none. */
const PRESENT = Buffer.from('0');
/** Records whose retentions start within this of each other are looked at together. */
const EXPIRY_GRAIN_MS = 1000;

export const decodeRecord = (value: Buffer): HistoryRecord =>
  decoding(() => recordFormat.decode(value));

/** The retention that a record is under, and when that began. An unfinished trigger has none. */
export function retentionOf({ row }: HistoryRecord): [RetentionName, number] | undefined {
  if (row.type !== 'Trigger') return ['history', row.at];
  if (!hasEnded(row)) return undefined;
  return [row.status === 'failed' ? 'deadLetters' : 'history', row.statusAt];
}

/** One partition's history, as it is stored. */
export interface StoredHistory {
  readonly store: KeyValueStore;
  readonly table: Table;
  readonly keys: Keys;
  readonly floors: Floors;
}

/** A record as it is stored, and as it is now. */
interface Revised {
  readonly before: HistoryRecord | undefined;
  readonly block: string | undefined;
  now: HistoryRecord | undefined;
}

/** The list of one caller and status, and the earliest time that a revision adds to it. */
interface StatusList extends Filing {
  earliestAt: number;
}

/**
 * Changes to some of a partition's records, and all that follows from them. Only each record's
 * first and last states count, so a trigger that fires and ends within it moves between lists once.
 */
export class Revision {
  readonly tallies: TallyDraft;
  readonly runResults: RunResultsDraft;
  private readonly records = new Map<string, Revised>();
  private readonly writes: Write[] = [];
  private readonly statusLists = new Map<string, Record<string, StatusList>>();
  private readonly expiries: Record<RetentionName, Map<number, string[]>> = {
    history: new Map(),
    deadLetters: new Map(),
    rollUps: new Map(),
  };

  constructor(
    private readonly history: StoredHistory,
    /** Makes the keys of its expiry lists differ from those of every other revision. */
    private readonly stamp: string,
    private readonly format: FormatVersion,
  ) {
    this.tallies = new TallyDraft(history.keys);
    this.runResults = new RunResultsDraft(history.keys);
  }

  /** Loads records, so that `get` can find them. A new id needs no loading. */
  async load(ids: readonly string[]): Promise<void> {
    const found = await this.history.table.load(ids);
    ids.forEach((id, index) => {
      const stored = found[index];
      if (!stored) return;
      const before = decodeRecord(stored.value);
      this.records.set(id, { before, block: stored.block, now: before });
    });
  }

  get(id: string): HistoryRecord | undefined {
    return this.records.get(id)?.now;
  }

  set(id: string, now: HistoryRecord | undefined): void {
    const revised = this.records.get(id);
    if (revised) revised.now = now;
    else this.records.set(id, { before: undefined, block: undefined, now });
  }

  /** Writes it all at once, and the other writes with it. */
  async commit(others: readonly Write[]): Promise<void> {
    const { floors, keys, table } = this.history;
    const changes: RowChange[] = [];
    this.records.forEach((revised, id) => {
      if (revised.before !== revised.now) changes.push(this.changeOf(id, revised));
    });
    for (const lists of this.statusLists.values()) {
      for (const { name, earliestAt } of Object.values(lists)) {
        if (earliestAt < Infinity) floors.noteWrite(name, timeText(earliestAt));
      }
    }
    await this.addUp();
    for (const [retention, grains] of Object.entries(this.expiries)) {
      for (const [at, names] of grains) {
        const key = keys.expiries(retention as RetentionName) + timeText(at) + this.stamp;
        this.writes.push({ key, value: Buffer.from(names.join('\n')) });
      }
    }
    const results = await this.runResults.writes(this.history.store);
    await table.commit(changes, this.writes.concat(results, others), this.format > OLDEST_FORMAT);
  }

  private changeOf(id: string, { before, block, now }: Revised): RowChange {
    const from = before && this.list(before, -1, block);
    const to = now && this.list(now, 1, undefined);
    const retention = now && retentionOf(now);
    if (retention) this.expire(id, retention[0], retention[1]);
    const value = now && recordFormat.encode(now, this.format);
    return { id, value, before: from, filing: to?.filing, at: to?.at ?? 0, block: undefined };
  }

  /** Counts and lists a record, or with -1 takes that back. Its status list is left to the table. */
  private list({ row }: HistoryRecord, count: 1 | -1, block: string | undefined): Place {
    if (row.type === 'Alias') return { filing: undefined, at: 0, block };
    const { floors, keys } = this.history;
    this.tallies.countRow(row, count);
    for (const { facet, at } of otherListingsOf(row)) {
      const [list, position] = [keys.list(callerOf(row), facet), timeText(at) + row.triggerId];
      this.writes.push({ key: list + position, value: count > 0 ? PRESENT : undefined });
      if (count > 0) floors.noteWrite(list, position);
    }
    const filing = this.statusListOf(row);
    const fireAt = fireAtOf(row);
    if (count > 0) filing.earliestAt = Math.min(filing.earliestAt, fireAt);
    return { filing, at: storedTime(fireAt), block };
  }

  private statusListOf(row: Recorded): StatusList {
    const caller = callerOf(row);
    const status = statusOf(row);
    let lists = this.statusLists.get(caller);
    if (!lists) this.statusLists.set(caller, (lists = {}));
    const known = lists[status];
    if (known) return known;
    const name = this.history.keys.list(caller, status);
    return (lists[status] = {
      name,
      lists: [name],
      note: PRESENT.toString(),
      earliestAt: Infinity,
    });
  }

  private async addUp(): Promise<void> {
    const changes = [...this.tallies.finish()];
    const values = await this.history.store.get(changes.map(([key]) => key));
    changes.forEach(([key, { by, endsAt }], index) => {
      this.writes.push({ key, value: decoding(() => tallyAfter(values[index], by)) });
      if (endsAt !== undefined && !values[index]) this.expire(key, 'rollUps', endsAt);
    });
  }

  private expire(name: string, retention: RetentionName, from: number): void {
    const at = Math.ceil(from / EXPIRY_GRAIN_MS) * EXPIRY_GRAIN_MS;
    const grains = this.expiries[retention];
    if (!grains.get(at)?.push(name)) grains.set(at, [name]);
  }
}
