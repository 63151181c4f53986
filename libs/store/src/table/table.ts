import { hexTime } from '../codecs';
import { type Entry, type KeyValueStore, type ScanLimit, type Write } from '../key-value-store';
import { type Block, type BlockLabel, encodeBlock, type Slot } from './block';
import { Blocks, expectSlot } from './blocks';
import { DirectoryDraft, lineFor } from './directories';
import { type FiledRow, type Filing, type Group, groupsIn } from './grouping';
import { type ListEntry, type ListQuery, ListScan } from './list-scan';

/** The first byte of a pointer. No encoded row or history record starts with it. */
const POINTER = 1;
/** A large load first looks up one id in this many, whose blocks then have most of the others. */
const SAMPLE_EVERY = 16;
const FEWEST_SAMPLED = 100;
/** Neighbouring ids can all be in different blocks. A page reads one block for this many rows of its limit. */
const ROWS_PER_READ = 8;

/** Where a row is listed and stored. */
export interface Place {
  readonly filing: Filing | undefined;
  readonly at: number;
  /** The name of its block, if it is in one. `commit` sets it. */
  block: string | undefined;
}

export interface RowChange extends Place {
  readonly id: string;
  /** Undefined removes the row. */
  readonly value: Buffer | undefined;
  readonly before: Place | undefined;
}

export interface StoredValue {
  readonly value: Buffer;
  readonly block: string | undefined;
}

export interface RowPage {
  readonly rows: Entry[];
  /** Whether more rows may follow. A page that is cut has a row at least, but can be below its limit. */
  readonly isCut: boolean;
}

const isFiled = (change: RowChange): change is RowChange & FiledRow =>
  change.value !== undefined && change.filing !== undefined;

const nameIn = (value: Buffer | undefined): string | undefined =>
  value?.[0] === POINTER ? value.toString('latin1', 1) : undefined;

const storedIn = (slot: Slot | undefined): StoredValue | undefined =>
  slot && { value: slot.value, block: slot.block.name };

/**
 * Rows by id, which are also on lists that are sorted by time.
 *
 * Each key that RocksDB writes or reads costs about as much as all the rules for a trigger. So rows
 * that are written together, for the same lists and nearly the same time, share a block:
 *
 *     On its own                              In a block
 *     r <id>                 the row          r <id>                 a pointer: the block's name
 *     <list> <time> <id>     the note         b <name>               up to 64 rows, with their times
 *                                             <list> <prefix> ^A     a directory of blocks
 *
 * Such rows are mostly read together too, as they fall due or are forgotten. A row that changes leaves
 * its block and is placed afresh, so a block only ever shrinks. Only rows whose ids are trigger ids may
 * have a filing. Scans may overlap each other, but no other calls may.
 */
export class Table {
  private readonly blocks: Blocks;
  private hasMetBlocks = false;

  constructor(
    private readonly store: KeyValueStore,
    private readonly prefix: string,
  ) {
    this.blocks = new Blocks(store, `${prefix}b`);
  }

  async load(ids: readonly string[]): Promise<(StoredValue | undefined)[]> {
    const { blocks } = this;
    const alone = new Map<string, Buffer | undefined>();
    const isUnknown = (id: string): boolean => !blocks.find(id) && !alone.has(id);
    blocks.trim();
    let unknown = ids.filter(isUnknown);
    if (this.hasMetBlocks && unknown.length >= FEWEST_SAMPLED) {
      await this.lookUp(
        unknown.filter((_, index) => index % SAMPLE_EVERY === 0),
        alone,
      );
      unknown = unknown.filter(isUnknown);
    }
    if (unknown.length > 0) await this.lookUp(unknown, alone);
    return ids.map((id) => {
      const value = alone.get(id);
      return value ? { value, block: undefined } : storedIn(blocks.find(id));
    });
  }

  /** Rows in the order of their ids, between two of them. */
  async rowsBetween(after: string, before: string, limit: ScanLimit): Promise<RowPage> {
    const range = { after: this.rowKey(after), before: this.rowKey(before) };
    const found = await this.store.scan(range, limit);
    const names = [...new Set(found.flatMap(({ value }) => nameIn(value) ?? []))];
    const read = await this.blocks.read(names.slice(0, Math.ceil(limit.count / ROWS_PER_READ)));
    const blocks = new Map(read.map((block) => [block.name, block]));

    const rows: Entry[] = [];
    let bytes = 0;
    for (const entry of found) {
      const name = nameIn(entry.value);
      const block = blocks.get(name ?? '');
      if (name !== undefined && !block) return { rows, isCut: true };
      const id = entry.key.slice(this.prefix.length + 1);
      const { value } = block ? expectSlot(id, block.slotOf(id)) : entry;
      rows.push({ key: id, value });
      if ((bytes += value.length) >= limit.bytes) return { rows, isCut: true };
    }
    return { rows, isCut: rows.length >= limit.count };
  }

  /** It can also read a list whose keys the table's user writes itself. */
  scan(query: ListQuery): Promise<ListEntry[]> {
    return new ListScan(this.store, this.blocks, query).run();
  }

  /**
   * Makes the changes, with at most one for each id, and the other writes, all at once.
   *
   * @param mayUseBlocks False keeps the table readable by a release that knows no blocks.
   */
  async commit(
    changes: readonly RowChange[],
    others: Write[],
    mayUseBlocks: boolean,
  ): Promise<void> {
    try {
      const writes: Write[] = [];
      await this.moveBetweenBlocks(changes, mayUseBlocks, writes);
      for (const change of changes) this.writeOwnKeys(change, writes);
      await this.store.write(writes.concat(others));
      this.blocks.trim();
    } catch (error) {
      this.blocks.trim(0);
      throw error;
    }
  }

  /** Lists again those of the blocks that a directory lacks, and returns their names. */
  async restoreBlocks(names: ReadonlySet<string>): Promise<Set<string>> {
    const blocks = await this.blocks.read(names);
    const keys = blocks.flatMap(({ label }) => label.directories);
    const directories = await DirectoryDraft.load(this.store, keys);
    const lost = blocks.filter(({ label }) => !directories.has(label));
    for (const { label } of lost) {
      directories.remove(label);
      directories.add(label);
    }
    if (lost.length > 0) await this.store.write(directories.writes);
    return new Set(lost.map(({ name }) => name));
  }

  /** Deletes every key that starts with the table's prefix. */
  clear(): Promise<void> {
    this.blocks.trim(0);
    return this.store.clear({ after: this.prefix, before: `${this.prefix}~` });
  }

  /** Puts rows that are on their own in the map, and the blocks of the others in memory. */
  private async lookUp(ids: string[], alone: Map<string, Buffer | undefined>): Promise<void> {
    const values = await this.store.get(ids.map((id) => this.rowKey(id)));
    const names = new Set<string>();
    ids.forEach((id, index) => {
      const name = nameIn(values[index]);
      if (name === undefined) alone.set(id, values[index]);
      else names.add(name);
    });
    this.hasMetBlocks = names.size > 0;
    this.blocks.keep(await this.blocks.read(names));
    for (const id of ids) if (!alone.has(id)) expectSlot(id, this.blocks.find(id));
  }

  private async moveBetweenBlocks(
    changes: readonly RowChange[],
    mayUseBlocks: boolean,
    writes: Write[],
  ): Promise<void> {
    const { blocks, store } = this;
    const groups = mayUseBlocks ? groupsIn(changes.filter(isFiled)) : [];
    const shrunk = await this.leaveBlocks(changes);
    if (groups.length === 0 && shrunk.length === 0) return;

    const emptied = shrunk.filter(({ slots }) => slots.length === 0).map(({ label }) => label);
    const keys = [...groups, ...emptied].flatMap(({ directories }) => directories);
    const [directories, [counted]] = await Promise.all([
      DirectoryDraft.load(store, keys),
      store.get([blocks.prefix]),
    ]);
    for (const block of shrunk) this.rewriteBlock(block, directories, writes);
    let count = Number(counted?.toString() ?? 0);
    for (const group of groups) {
      if (group.directories.some((key) => directories.sizeOf(key) >= group.capacity)) continue;
      directories.add(this.writeBlock((++count).toString(36), group, writes));
    }
    writes.push({ key: blocks.prefix, value: Buffer.from(String(count)) }, ...directories.writes);
  }

  private rewriteBlock(block: Block, directories: DirectoryDraft, writes: Write[]): void {
    const { name, label, slots } = block;
    const value = slots.length > 0 ? encodeBlock(label, slots) : undefined;
    writes.push({ key: this.blocks.prefix + name, value });
    if (!value) directories.remove(label);
  }

  private writeBlock(
    name: string,
    group: Group<RowChange & FiledRow>,
    writes: Write[],
  ): BlockLabel {
    const { rows, note, prefix, directories } = group;
    const label = { note, directories, line: lineFor(name, prefix, rows) };
    writes.push({ key: this.blocks.prefix + name, value: encodeBlock(label, rows) });
    const pointer = Buffer.from(String.fromCharCode(POINTER) + name);
    for (const row of rows) {
      row.block = name;
      writes.push({ key: this.rowKey(row.id), value: pointer });
    }
    return label;
  }

  /** Returns the blocks that rows have left. */
  private async leaveBlocks(changes: readonly RowChange[]): Promise<Block[]> {
    const { blocks } = this;
    const names = new Set<string>();
    for (const { before } of changes) if (before?.block !== undefined) names.add(before.block);
    const left = await blocks.read(names);
    blocks.keep(left);
    for (const { id, before } of changes) if (before?.block !== undefined) blocks.remove(id);
    for (const block of left) blocks.settle(block);
    return left;
  }

  private writeOwnKeys(change: RowChange, writes: Write[]): void {
    const { id, value, before, filing, at } = change;
    if (before?.filing && before.block === undefined) {
      const position = hexTime(before.at) + id;
      for (const list of before.filing.lists)
        writes.push({ key: list + position, value: undefined });
    }
    if (change.block !== undefined || !(value ?? before)) return;
    writes.push({ key: this.rowKey(id), value });
    if (!value || !filing) return;
    const [position, note] = [hexTime(at) + id, Buffer.from(filing.note)];
    for (const list of filing.lists) writes.push({ key: list + position, value: note });
  }

  private rowKey(id: string): string {
    return `${this.prefix}r${id}`;
  }
}
