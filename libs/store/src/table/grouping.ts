import type { BlockRow } from './block';
import {
  comparePositions,
  directoryKey,
  INSTANT_ID_LENGTH,
  INSTANT_LENGTH,
  PERIOD_LENGTH,
  PERIOD_MS,
  positionOf,
} from './directories';

/** A change to one row reads and writes its whole block, so blocks stay small. */
const MAX_BLOCK_ROWS = 64;
const MAX_BLOCK_BYTES = 32 * 1024;
const MAX_ROW_BYTES = 4096;
/** Fewer rows than these cost less on their own. */
const MIN_PERIOD_ROWS = 5;
const MIN_INSTANT_ROWS = 8;
/**
 * The blocks of a period overlap, so rows that leave in order come from all of them at once. Those of an
 * instant follow each other. A row that finds its directory full is stored on its own.
 */
const MAX_PERIOD_BLOCKS = 128;
const MAX_INSTANT_BLOCKS = 1024;

/** The lists that a row is on, all at one time, and what a scan of them is told about it. */
export interface Filing {
  /** Equal for equal filings. */
  readonly name: string;
  readonly lists: readonly string[];
  readonly note: string;
}

export interface FiledRow extends BlockRow {
  readonly filing: Filing;
}

/** Rows for one block, in order. */
export interface Group<Row> {
  readonly rows: Row[];
  readonly note: string;
  readonly prefix: string;
  readonly directories: string[];
  /** How many blocks those directories may have. */
  readonly capacity: number;
}

/** Finds the rows that are worth storing together: those with one filing, and times close by. */
export function groupsIn<Row extends FiledRow>(rows: readonly Row[]): Group<Row>[] {
  return byFilingAndPeriod(rows)
    .filter(({ length }) => length >= MIN_PERIOD_ROWS)
    .flatMap((period) => groupsInPeriod(period.sort(comparePositions)));
}

function byFilingAndPeriod<Row extends FiledRow>(rows: readonly Row[]): Row[][] {
  const filings = new Map<string, Map<number, Row[]>>();
  for (const row of rows) {
    if (row.value.length > MAX_ROW_BYTES) continue;
    let periods = filings.get(row.filing.name);
    if (!periods) filings.set(row.filing.name, (periods = new Map<number, Row[]>()));
    const period = Math.floor(row.at / PERIOD_MS);
    if (!periods.get(period)?.push(row)) periods.set(period, [row]);
  }
  return [...filings.values()].flatMap((periods) => [...periods.values()]);
}

function groupsInPeriod<Row extends FiledRow>(sorted: readonly Row[]): Group<Row>[] {
  const groups: Group<Row>[] = [];
  const rest: Row[] = [];
  let start = 0;
  sorted.forEach((row, index) => {
    if (shareInstant(row, sorted[index + 1])) return;
    const instant = sorted.slice(start, (start = index + 1));
    if (instant.length < MIN_INSTANT_ROWS) rest.push(...instant);
    else groups.push(...cut(instant, INSTANT_LENGTH, MAX_INSTANT_BLOCKS));
  });
  if (rest.length >= MIN_PERIOD_ROWS) groups.push(...cut(rest, PERIOD_LENGTH, MAX_PERIOD_BLOCKS));
  return groups;
}

function shareInstant(row: BlockRow, next: BlockRow | undefined): boolean {
  return next?.at === row.at && next.id.startsWith(row.id.slice(0, INSTANT_ID_LENGTH));
}

/** Into groups of about one size. */
function cut<Row extends FiledRow>(rows: Row[], length: number, capacity: number): Group<Row>[] {
  const [first] = rows;
  if (!first) return [];
  const { lists, note } = first.filing;
  const prefix = positionOf(first).slice(0, length);
  const directories = lists.map((list) => directoryKey(list, prefix));
  const bytes = rows.reduce((sum, { value }) => sum + value.length, 0);
  const count = Math.ceil(Math.max(rows.length / MAX_BLOCK_ROWS, bytes / MAX_BLOCK_BYTES));
  const edge = (index: number): number => Math.floor((index * rows.length) / count);
  return Array.from({ length: count }, (_, index) => ({
    rows: rows.slice(edge(index), edge(index + 1)),
    note,
    prefix,
    directories,
    capacity,
  }));
}
