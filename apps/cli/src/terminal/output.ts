import type { Warning } from '@tocsin/client';
import { codeOf, plain } from '@tocsin/system';
import Table from 'cli-table3';
import { stringify } from 'lossless-json';

export type Columns<Item> = Readonly<Record<string, (item: Item) => unknown>>;

const BORDERS = ['top', 'bottom', 'left', 'right', 'mid'].flatMap((side) =>
  ['', '-mid', '-left', '-right'].map((part) => [side + part, ''] as const),
);
const LOOK = {
  chars: { ...Object.fromEntries(BORDERS), middle: '  ' },
  style: { 'padding-left': 0, 'padding-right': 0, head: [], border: [] },
};

/** Prints results: as text for people, or as one JSON value on each line for programs. */
export class Output {
  constructor(readonly isJson: boolean) {
    process.stdout.on('error', (error) => {
      // The reader has had enough, as `head` does.
      if (codeOf(error) === 'EPIPE') process.exit();
      throw error;
    });
  }

  /** A result that a person needs no more than a line of. If it has warnings, they follow. */
  line(result: object, text: string): void {
    process.stdout.write(`${plain(this.isJson ? jsonOf(result) : text)}\n`);
    const { warnings = [] }: { warnings?: readonly Warning[] } = result;
    for (const warning of warnings) this.warn(warning);
  }

  warn({ code, detail }: Warning, where = ''): void {
    this.note(`Warning (${code})${where}: ${detail}`);
  }

  /** The fields that have a value, one on each line. */
  record(result: object): void {
    if (this.isJson) {
      this.line(result, '');
      return;
    }
    const rows = Object.entries(result).map(([name, value]) => [name, cellOf(value)]);
    printRows(rows.filter(([, cell]) => !['-', '{}'].includes(cell ?? '')));
  }

  async table<Item extends object>(
    items: Iterable<Item> | AsyncIterable<Item>,
    columns: Columns<Item>,
    limit = Infinity,
  ): Promise<void> {
    const rows = [];
    let count = 0;
    for await (const item of items) {
      if (++count > limit) break;
      if (this.isJson) this.line(item, '');
      else rows.push(Object.values(columns).map((read) => cellOf(read(item))));
    }
    if (rows.length > 0) printRows([Object.keys(columns), ...rows]);
    if (count === 0 && !this.isJson) this.note('None.');
    if (count > limit) this.note(`These are the first ${limit}. Give --limit or --all for more.`);
  }

  /** For the person, whatever reads the results. */
  note(text: string): void {
    process.stderr.write(`${plain(text)}\n`);
  }
}

export const jsonOf = (value: unknown): string => stringify(value) ?? 'null';

function cellOf(value: unknown): string {
  if (value === null || value === undefined) return '-';
  if (typeof value === 'string') return plain(value);
  const isWords = Array.isArray(value) && value.every((each) => typeof each === 'string');
  return plain(isWords ? value.join(', ') || '-' : jsonOf(value));
}

/** Laying out a table takes time by the square of its rows. */
const ROWS_PER_TABLE = 500;

function printRows(rows: readonly string[][]): void {
  for (let start = 0; start < rows.length; start += ROWS_PER_TABLE) {
    const table = new Table(LOOK);
    table.push(...rows.slice(start, start + ROWS_PER_TABLE));
    const lines = table.toString().split('\n');
    process.stdout.write(lines.map((line) => `${line.trimEnd()}\n`).join(''));
  }
}
