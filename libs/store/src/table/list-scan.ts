import type { KeyRange, KeyValueStore } from '../key-value-store';
import type { Blocks } from './blocks';
import {
  blocksIn,
  directoriesAround,
  isDirectoryKey,
  type ListedBlock,
  comparePositions,
  parsePosition,
  type Position,
} from './directories';

/** A key may be a directory of thousands of rows, so a scan starts with few keys. */
const FIRST_STRIDE = 64;
const USUAL_BLOCK_ROWS = 32;
const FEWEST_BLOCKS = 4;

export interface ListQuery extends KeyRange {
  /** `after` and `before` are positions in it. */
  readonly list: string;
  readonly count: number;
  readonly fromEnd?: boolean;
  /** The rows will be loaded next, so their blocks should stay in memory. */
  readonly willLoad?: boolean;
}

export interface ListEntry extends Position {
  readonly note: string;
}

/**
 * One read of a list. It merges the entries that have keys of their own with those in blocks.
 *
 * It goes on in two ways: it scans more keys, which gives entries and directories, and it reads the
 * nearest blocks that those directories name. An entry is certain once it comes before both the last
 * key scanned and every unread block.
 */
export class ListScan {
  private readonly certain: ListEntry[] = [];
  private uncertain: ListEntry[] = [];
  private readonly unread: ListedBlock[] = [];
  private readonly seenDirectories = new Set<string>();
  /** The keys that have yet to be scanned. */
  private rest: KeyRange | undefined;
  /** Where those keys start, in the order of the scan. */
  private scannedTo: Position;
  private readonly after: Position;
  private readonly before: Position;
  private stride: number;
  private blocksAtOnce: number;

  constructor(
    private readonly store: KeyValueStore,
    private readonly blocks: Blocks,
    private readonly query: ListQuery,
  ) {
    this.rest = query;
    this.after = parsePosition(query.after);
    this.before = parsePosition(query.before);
    this.scannedTo = query.fromEnd ? this.before : this.after;
    this.stride = Math.min(query.count, FIRST_STRIDE);
    this.blocksAtOnce = Math.max(FEWEST_BLOCKS, query.count / USUAL_BLOCK_ROWS);
  }

  async run(): Promise<ListEntry[]> {
    const { count } = this.query;
    while (this.certain.length < count && (this.rest ?? this.unread.length > 0)) {
      const [nearest] = this.unread;
      if (nearest && this.isScanned(this.edgeOf(nearest))) await this.readBlocks();
      else if (this.rest) await this.scanKeys(this.rest);
      this.settle();
    }
    const sorted = this.certain.sort((a, b) => this.compare(a, b));
    return sorted.slice(0, count);
  }

  private async scanKeys({ after, before }: KeyRange): Promise<void> {
    const { list, fromEnd, count } = this.query;
    const limit = { count: this.stride, bytes: Infinity, fromEnd };
    const [found] = await Promise.all([
      this.store.scan({ after: list + after, before: list + before }, limit),
      fromEnd || this.takeDirectoriesAround(after),
    ]);
    for (const { key, value } of found) {
      if (isDirectoryKey(key)) {
        this.takeDirectory(key, value);
      } else {
        const { at, id } = parsePosition(key.slice(list.length));
        this.uncertain.push({ at, id, note: value.toString() });
      }
    }
    const last = found[limit.count - 1]?.key.slice(list.length);
    if (fromEnd) await this.takeDirectoriesAround(last ?? after);
    if (last === undefined) {
      this.rest = undefined;
    } else {
      this.rest = fromEnd ? { after, before: last } : { after: last, before };
      this.scannedTo = parsePosition(last);
    }
    this.stride = this.seenDirectories.size > 2 ? Math.min(count, 4 * this.stride) : count;
  }

  private async takeDirectoriesAround(position: string): Promise<void> {
    const keys = directoriesAround(this.query.list, position).filter(
      (key) => !this.seenDirectories.has(key),
    );
    const values = await this.store.get(keys);
    keys.forEach((key, index) => this.takeDirectory(key, values[index]));
  }

  private takeDirectory(key: string, value: Buffer | undefined): void {
    if (this.seenDirectories.has(key)) return;
    this.seenDirectories.add(key);
    for (const block of blocksIn(this.query.list, key, value)) {
      if (this.meets(block.low, block.high)) this.unread.push(block);
    }
  }

  private async readBlocks(): Promise<void> {
    const { count, willLoad } = this.query;
    const names = this.unread.splice(0, this.blocksAtOnce).map(({ name }) => name);
    const blocks = await this.blocks.read(names);
    if (willLoad) {
      this.blocks.keep(blocks);
      this.blocks.trim();
    }
    for (const { slots, label } of blocks) {
      for (const slot of slots) {
        if (this.meets(slot, slot))
          this.uncertain.push({ at: slot.at, id: slot.id, note: label.note });
      }
    }
    // With enough entries in hand, only the blocks that overlap them are left to read.
    const hasEnough = this.certain.length + this.uncertain.length >= count;
    this.blocksAtOnce = hasEnough ? USUAL_BLOCK_ROWS : 2 * this.blocksAtOnce;
  }

  private settle(): void {
    const [nearest] = this.unread.sort((a, b) => this.compare(this.edgeOf(a), this.edgeOf(b)));
    const edge = nearest && this.edgeOf(nearest);
    this.uncertain = this.uncertain.filter((entry) => {
      const isCertain =
        this.isScanned(entry) && (edge === undefined || this.compare(entry, edge) < 0);
      if (isCertain) this.certain.push(entry);
      return !isCertain;
    });
  }

  /** Whether a stretch of the list overlaps the one that was asked for. */
  private meets(low: Position, high: Position): boolean {
    return comparePositions(high, this.after) > 0 && comparePositions(low, this.before) < 0;
  }

  private isScanned(position: Position): boolean {
    return !this.rest || this.compare(position, this.scannedTo) <= 0;
  }

  /** Where the scan first meets a block. */
  private edgeOf({ low, high }: ListedBlock): Position {
    return this.query.fromEnd ? high : low;
  }

  /** In the order of the scan. */
  private compare(a: Position, b: Position): number {
    return this.query.fromEnd ? comparePositions(b, a) : comparePositions(a, b);
  }
}
