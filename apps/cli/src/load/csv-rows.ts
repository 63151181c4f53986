import type { Warning } from '@tocsin/client';
import { OperatorError } from '@tocsin/system';
import { identityOfName, namesATarget, namesATime } from './column-names';
import { Columns } from './columns';
import { type CsvRecord, recordsIn } from './csv-records';
import { atLine, LINE_BREAK, type Reading, type ReadOptions, type Row, type Rows } from './row';

const DELIMITERS = [',', ';', '\t', '|'];
/** Room for a title, notes and Excel's `sep=` above the header. */
const HEADER_WITHIN_LINES = 50;

const ROWS_IN_CELL: Warning = {
  code: 'rows_in_cell',
  detail:
    'A quoted cell runs over lines that look like rows. If they are rows, close its quote on its own line.',
};

export function csvRows(text: string, options: ReadOptions): Rows {
  const { line, delimiter } = findHeader(text);
  const [header, ...rest] = recordsIn(text, delimiter, line);
  const names = header?.cells.map((cell) => cell.trim()) ?? [];
  const columns = new Columns(names, { ...options, isCommaDecimal: delimiter === ';' });
  const records = rest.filter(
    (record) => !isFiller(record, columns) && !repeatsHeader(record, names, columns),
  );

  function read(record: CsvRecord): Reading {
    if (startsAsComment(record)) {
      throw new OperatorError(
        'It starts with #, so it may be a comment or a row. Delete the line, or to load it, put its first cell in quotes.',
      );
    }
    if (record.misquoted >= 0) {
      throw new OperatorError(
        `Cell ${record.misquoted + 1} goes on after its closing quote. End it there, and write any quote inside it as "".`,
      );
    }
    const reading = columns.read(record.cells);
    if (!holdsRows(record, delimiter, columns)) return reading;
    return { ...reading, warnings: [...(reading.warnings ?? []), ROWS_IN_CELL] };
  }

  function* rows(): Generator<Row> {
    for (const record of records) yield atLine(record.line, () => read(record));
  }
  return { rows: rows(), count: records.length };
}

function findHeader(text: string): { line: number; delimiter: string } {
  const candidates = text.split(LINE_BREAK, HEADER_WITHIN_LINES).flatMap((written, index) =>
    DELIMITERS.map((delimiter) => ({
      line: index + 1,
      delimiter,
      names: written.split(delimiter),
    })).filter(({ names }) => names.length > 1 && names.some(namesATarget)),
  );
  // A title or a comment may mention a column too.
  const header =
    candidates.find(({ names }) => names.some(namesATime) && !/^\s*#./.test(names[0] ?? '')) ??
    candidates[0];
  if (header) return header;
  throw new OperatorError(
    `Found no header in the first ${HEADER_WITHIN_LINES} lines. It needs a column named ` +
      'callbackUrl, topic, queueUrl or pull, and one named fireAt or delaySeconds, with commas, ' +
      'semicolons, tabs or bars between. If the file is not UTF-8, give its --encoding.',
  );
}

const startsAsComment = ({ cells, startsWithQuote }: CsvRecord): boolean =>
  !startsWithQuote && /^\s*#/.test(cells[0] ?? '');

/** A blank row, a fence copied from Markdown, or a comment that could not be a row whose first cell starts with `#`. */
function isFiller(record: CsvRecord, columns: Columns): boolean {
  const [first = '', ...others] = record.cells.map((cell) => cell.trim());
  if (others.every((cell) => cell === '')) return /^(#|```|$)/.test(first);
  return startsAsComment(record) && !(columns.startsWithFreeText && columns.mayBeRow(record.cells));
}

/** Files that were joined end to end repeat their header. */
function repeatsHeader(
  { line, cells }: CsvRecord,
  names: readonly string[],
  columns: Columns,
): boolean {
  // A row may have the key `url` and the tag `fireAt`, but it has a time too.
  if (columns.mayBeRow(cells)) return false;
  if (!cells.some(namesATime) || !cells.some(namesATarget)) return false;
  const spelled = (list: readonly string[]): string =>
    list.map(identityOfName).join().replace(/,+$/, '');
  if (spelled(cells) === spelled(names)) return true;
  throw new OperatorError(
    `Line ${line} is a second header, with other columns. Load each part as a file of its own. Nothing was loaded.`,
  );
}

/** Two stray quotes, on different lines, make one well-formed cell of all between them. */
function holdsRows({ cells }: CsvRecord, delimiter: string, columns: Columns): boolean {
  const [, ...laterLines] = cells.join(delimiter).split(LINE_BREAK);
  return laterLines.some((line) => {
    const parts = line.split(delimiter);
    return parts.length === cells.length && columns.mayBeRow(parts);
  });
}
