import { hexTime } from '../codecs';
import type { KeyValueStore, Write } from '../key-value-store';
import type { BlockLabel, BlockRow } from './block';

/*
 * A row's position in a list is its time in 12 hex digits, and then its id. A directory names the
 * blocks whose rows' positions all start with one prefix. There are two lengths of prefix:
 *
 *     019b6b2f4a                     a period: any time within these 256 ms
 *     019b6b2f4a80 trg_01mg0fcd      an instant: this time, and ids that were made in one second
 *
 * A directory's key is the list, the prefix and a mark, so it sorts just before those positions.
 * Each block has a line in it: the two characters that follow the prefix in its first position, the
 * same for its last, and its name. With those, a scan can leave most blocks unread.
 */

const TIME_DIGITS = 12;
export const PERIOD_MS = 256;
export const PERIOD_LENGTH = 10;
/** `trg_` and the first eight digits of the id's own time. */
export const INSTANT_ID_LENGTH = 12;
export const INSTANT_LENGTH = TIME_DIGITS + INSTANT_ID_LENGTH;

const BOUND_LENGTH = 2;
const MARK = '\x01';
/** It sorts after every character of a position. */
const LAST = '~';

export type Position = Pick<BlockRow, 'at' | 'id'>;

export const positionOf = ({ at, id }: Position): string => hexTime(at) + id;

/** The text may end within its time, as a prefix does. */
export function parsePosition(text: string): Position {
  const digits = text.slice(0, TIME_DIGITS).replace(MARK, '').padEnd(TIME_DIGITS, '0');
  return { at: parseInt(digits, 16), id: text.slice(TIME_DIGITS) };
}

export const comparePositions = (a: Position, b: Position): number =>
  a.at - b.at || (a.id < b.id ? -1 : Number(a.id > b.id));

export const directoryKey = (list: string, prefix: string): string => list + prefix + MARK;
export const isDirectoryKey = (key: string): boolean => key.endsWith(MARK);

/** The directories that sort before this position, but may list rows after it. */
export function directoriesAround(list: string, position: string): string[] {
  return [PERIOD_LENGTH, INSTANT_LENGTH]
    .filter((length) => position.length >= length)
    .map((length) => directoryKey(list, position.slice(0, length)));
}

/** @param rows In order. */
export function lineFor(name: string, prefix: string, rows: readonly BlockRow[]): string {
  const boundOf = (row: BlockRow | undefined): string =>
    row ? positionOf(row).slice(prefix.length, prefix.length + BOUND_LENGTH) : '';
  return boundOf(rows[0]) + boundOf(rows.at(-1)) + name;
}

/** A block, and positions that none of its rows lies outside. */
export interface ListedBlock {
  readonly name: string;
  readonly low: Position;
  readonly high: Position;
}

const linesIn = (value: Buffer | undefined): string[] => value?.toString('latin1').split(' ') ?? [];

export function blocksIn(list: string, key: string, value: Buffer | undefined): ListedBlock[] {
  const prefix = key.slice(list.length, -MARK.length);
  return linesIn(value).map((line) => ({
    name: line.slice(2 * BOUND_LENGTH),
    low: parsePosition(prefix + line.slice(0, BOUND_LENGTH)),
    high: parsePosition(prefix + line.slice(BOUND_LENGTH, 2 * BOUND_LENGTH) + LAST),
  }));
}

/** Changes to some directories. */
export class DirectoryDraft {
  private readonly changed = new Set<string>();

  private constructor(private readonly lines: ReadonlyMap<string, string[]>) {}

  static async load(store: KeyValueStore, wanted: Iterable<string>): Promise<DirectoryDraft> {
    const keys = [...new Set(wanted)];
    const values = keys.length > 0 ? await store.get(keys) : [];
    return new DirectoryDraft(new Map(keys.map((key, index) => [key, linesIn(values[index])])));
  }

  sizeOf(key: string): number {
    return this.lines.get(key)?.length ?? 0;
  }

  has({ directories, line }: BlockLabel): boolean {
    return directories.every((key) => this.lines.get(key)?.includes(line));
  }

  add({ directories, line }: BlockLabel): void {
    for (const key of directories) {
      this.lines.get(key)?.push(line);
      this.changed.add(key);
    }
  }

  remove({ directories, line }: BlockLabel): void {
    for (const key of directories) {
      const index = this.lines.get(key)?.indexOf(line) ?? -1;
      if (index >= 0) this.lines.get(key)?.splice(index, 1);
      this.changed.add(key);
    }
  }

  get writes(): Write[] {
    return [...this.changed].map((key) => {
      const text = this.lines.get(key)?.join(' ');
      return { key, value: text ? Buffer.from(text, 'latin1') : undefined };
    });
  }
}
