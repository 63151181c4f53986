import { indexEntriesOf, type IndexEntry, type IndexName, type Row } from '@tocsin/domain';
import {
  type ClusterFormat,
  FORMAT_VERSIONS,
  type FormatVersion,
  type InboxPosition,
  OLDEST_FORMAT,
  type RestorePoint,
  rowCodec,
} from '@tocsin/formats';
import type { JournalCheckpoint } from '@tocsin/journal';
import { decoding, hexTime } from './codecs';
import type { KeyValueStore, ScanLimit, Write } from './key-value-store';
import type { Filing } from './table/grouping';
import { type Place, type RowChange, type RowPage, Table } from './table/table';

/** How much of the journal a partition's rows reflect. It is written in one batch with them. */
export interface Checkpoint extends JournalCheckpoint {
  readonly inbox: InboxPosition;
  /** The rows are incomplete until the snapshot that is being copied ends. */
  readonly restoring: boolean;
  readonly restorePoints: readonly RestorePoint[];
  readonly liveBytes: number;
  readonly bytesSinceSnapshot: number;
  /** The time of the last frame that fired. It tells a new owner how long nothing has fired. */
  readonly firedAt: number;
}

/** What is needed to replace a stored row. */
export interface Footprint extends Place {
  readonly bytes: number;
  /** Those of its index entries that its filing does not stand for. */
  readonly otherEntries: readonly IndexEntry[];
}

export interface RowUpdate {
  readonly key: string;
  readonly row: Row | undefined;
  /** `commit` sets this to what it stored. */
  footprint: Footprint | undefined;
}

export interface StoredRow {
  readonly row: Row;
  readonly footprint: Footprint;
}

/**
 * The layout of the keys, and the newest format of any row. A store with a stamp that is not known
 * is rebuilt from the journal.
 */
const stampOf = (version: FormatVersion): string => `2/${rowCodec.fingerprintIn(version)}`;

const SPACE_OF_INDEX: Record<IndexName, string> = {
  due: 'd',
  lane: 'q',
  expiry: 'p',
  leased: 'l',
  ended: 'e',
  dead: 'x',
  writers: 'w',
  jobs: 'j',
  tag: 't',
  asleep: 'a',
  global: 'g',
};
const TIME_DIGITS = 12;
const END_OF_TIME = 16 ** TIME_DIGITS - 1;
/** The store cannot tell an empty value from none. */
const PRESENT = '0';
const NO_ENTRIES: readonly IndexEntry[] = [];

/**
 * One partition's share of the store. After the partition's number in three hex digits, a key is:
 *
 *     c                                  the checkpoint, as JSON
 *     r <key>                            a row, as Avro
 *     <index> <at> <key>                an index entry; its value is its priority and lane
 *     q <lane> <priority> <at> <key>     an entry in a lane
 *     t <tag> <jobs before> <key>        an entry under a caller's tag, or among a schedule's runs
 *
 * A time is 12 hex digits. From format 2 on, `Table` keeps many triggers in blocks, which also stand for
 * their entries in the indexes that say what they wait for.
 */
export class PartitionStore {
  private readonly prefix: string;
  private readonly table: Table;
  /** Rows that come together mostly wait in the same lane. */
  private readonly lastFilings = new Map<IndexName, { entry: IndexEntry; filing: Filing }>();

  constructor(
    private readonly store: KeyValueStore,
    partition: number,
    private readonly format: ClusterFormat,
  ) {
    this.prefix = partition.toString(16).padStart(3, '0');
    this.table = new Table(store, this.prefix);
  }

  async checkpoint(): Promise<Checkpoint | undefined> {
    const [bytes] = await this.store.get([`${this.prefix}c`]);
    if (!bytes) return undefined;
    const { format, checkpoint } = decoding(
      () => JSON.parse(bytes.toString()) as { format: string; checkpoint: Checkpoint },
    );
    return FORMAT_VERSIONS.map(stampOf).includes(format) ? checkpoint : undefined;
  }

  async load(keys: readonly string[]): Promise<(StoredRow | undefined)[]> {
    const found = await this.table.load(keys);
    return decoding(() =>
      keys.map((key, index) => {
        const stored = found[index];
        if (!stored) return undefined;
        const row = rowCodec.decode(stored.value);
        return { row, footprint: this.footprintOf(row, key, stored.value.length, stored.block) };
      }),
    );
  }

  /** Writes rows, their index entries and the checkpoint at once, and returns the new live size. */
  async commit(updates: readonly RowUpdate[], checkpoint: Checkpoint): Promise<number> {
    const writes: Write[] = [];
    const { version } = this.format;
    let { liveBytes } = checkpoint;
    const changes = updates.map((update): RowChange => {
      const { key, row, footprint: before } = update;
      const value = row && rowCodec.encode(row, version);
      const after = row && value && this.footprintOf(row, key, value.length, undefined);
      for (const entry of before?.otherEntries ?? NO_ENTRIES) {
        writes.push({ key: this.entryKey(entry), value: undefined });
      }
      for (const entry of after?.otherEntries ?? NO_ENTRIES) writes.push(this.entryWrite(entry));
      liveBytes += (after?.bytes ?? 0) - (before?.bytes ?? 0);
      update.footprint = after;
      return {
        id: key,
        value,
        before,
        filing: after?.filing,
        at: after?.at ?? 0,
        block: undefined,
      };
    });
    const saved = JSON.stringify({
      format: stampOf(version),
      checkpoint: { ...checkpoint, liveBytes },
    });
    writes.push({ key: `${this.prefix}c`, value: Buffer.from(saved) });
    await this.table.commit(changes, writes, version > OLDEST_FORMAT);
    updates.forEach(({ footprint }, index) => {
      if (footprint) footprint.block = changes[index]?.block;
    });
    return liveBytes;
  }

  /** The entries that follow `after` in its index, in order of time and key, before `beforeAt`. */
  async scanIndex(after: IndexEntry, beforeAt: number, count: number): Promise<IndexEntry[]> {
    const { index } = after;
    const found = await this.table.scan({
      list: this.listOf(after),
      after: hexTime(after.at) + after.key,
      before: hexTime(Math.min(beforeAt, END_OF_TIME)),
      count,
      willLoad: index === 'lane',
    });

    let { lane, priority } = after;
    let lastNote: string | undefined;
    return found.map(({ at, id, note }) => {
      // Neighbours mostly share a lane, and then they share its string too.
      if (!isInLists(index) && note !== lastNote) {
        [priority, lane, lastNote] = [Number(note[0]), note.slice(1), note];
      }
      return { index, at, key: id, lane, priority };
    });
  }

  /**
   * Encoded rows after a key, in order, of those whose keys start with `beginning`. Keys are ASCII.
   */
  rowsAfter(key: string, limit: ScanLimit, beginning = ''): Promise<RowPage> {
    return this.table.rowsBetween(key, `${beginning}\x7f`, limit);
  }

  /** Puts back those of the entries that are missing, and returns them. */
  async restoreEntries(entries: readonly IndexEntry[]): Promise<IndexEntry[]> {
    const found = await this.store.get(entries.map((entry) => this.entryKey(entry)));
    const keyless = entries.filter((_, index) => !found[index]);
    const rows = await this.table.load(keyless.map(({ key }) => key));
    const blocks = keyless.map((entry, index) => (isFiled(entry) ? rows[index]?.block : undefined));
    const unlisted = await this.table.restoreBlocks(new Set(blocks.flatMap((name) => name ?? [])));

    const alone = keyless.filter((_, index) => blocks[index] === undefined);
    if (alone.length > 0) await this.store.write(alone.map((entry) => this.entryWrite(entry)));
    return alone.concat(keyless.filter((_, index) => unlisted.has(blocks[index] ?? '')));
  }

  clear(): Promise<void> {
    return this.table.clear();
  }

  private footprintOf(row: Row, key: string, bytes: number, block: string | undefined): Footprint {
    const entries = indexEntriesOf(row, key);
    const [first] = entries;
    if (row.type !== 'Trigger' || !first) {
      return { filing: undefined, at: 0, block, bytes, otherEntries: entries };
    }
    const otherEntries = entries.every(isFiled)
      ? NO_ENTRIES
      : entries.filter((each) => !isFiled(each));
    return { filing: this.filingOf(first, entries), at: first.at, block, bytes, otherEntries };
  }

  private filingOf(entry: IndexEntry, entries: readonly IndexEntry[]): Filing {
    const last = this.lastFilings.get(entry.index);
    if (last?.entry.lane === entry.lane && last.entry.priority === entry.priority) {
      return last.filing;
    }
    const lists = entries.filter(isFiled).map((each) => this.listOf(each));
    const note = noteOf(entry);
    const filing = { name: `${entry.index} ${note}`, lists, note };
    this.lastFilings.set(entry.index, { entry, filing });
    return filing;
  }

  private listOf({ index, lane, priority }: IndexEntry): string {
    const space = this.prefix + SPACE_OF_INDEX[index];
    return isInLists(index) ? `${space}${lane} ${priority}` : space;
  }

  private entryKey(entry: IndexEntry): string {
    return this.listOf(entry) + hexTime(entry.at) + entry.key;
  }

  private entryWrite(entry: IndexEntry): Write {
    return { key: this.entryKey(entry), value: Buffer.from(noteOf(entry)) };
  }
}

const isInLists = (index: IndexName): boolean => index === 'lane' || index === 'tag';

/** Whether a trigger's entry says what it waits for. All such entries of a trigger have one time. */
const isFiled = ({ index }: IndexEntry): boolean => index !== 'expiry' && index !== 'tag';

const noteOf = ({ index, lane, priority }: IndexEntry): string =>
  isInLists(index) || lane === '' ? PRESENT : `${priority}${lane}`;
