import { OperatorError } from '@tocsin/system';
import { CsvError, parse } from 'csv-parse/sync';
import { LINE_BREAK } from './row';

export interface CsvRecord {
  readonly line: number;
  /** With any white space that follows them. */
  readonly cells: readonly string[];
  readonly startsWithQuote: boolean;
  /** The index of a cell whose quotes leave it unclear where it ends, or -1. */
  readonly misquoted: number;
}

/** The records from line `firstLine` on. What stands above it need not be CSV. */
export function recordsIn(text: string, delimiter: string, firstLine: number): CsvRecord[] {
  const records: CsvRecord[] = [];
  let line = firstLine;
  const notClosed = (): OperatorError =>
    new OperatorError(
      `Line ${line} has a quote that is not closed. Close it, and write any quote inside the cell as "". Nothing was loaded.`,
    );
  const keep = ({ record: cells, raw }: { record: string[]; raw: string }): null => {
    const unclear = cells.filter((cell) => isMisquoted(cell, raw, delimiter));
    if (unclear.some((cell) => LINE_BREAK.test(cell))) throw notClosed();
    const misquoted = cells.findIndex((cell) => unclear.includes(cell));
    records.push({ line, cells, startsWithQuote: /^\s*"/.test(raw), misquoted });
    line += cells.join().split(LINE_BREAK).length;
    return null;
  };
  try {
    parse(text.replace(new RegExp(`^(?:[^\r\n]*(?:\r\n?|\n)){${firstLine - 1}}`), ''), {
      delimiter,
      record_delimiter: ['\r\n', '\n', '\r'],
      ltrim: delimiter !== '\t',
      raw: true,
      relax_column_count: true,
      // Between tabs or semicolons, JSON is often written with no quotes around it.
      relax_quotes: true,
      on_record: keep,
    });
    return records;
  } catch (error) {
    throw error instanceof CsvError ? notClosed() : error;
  }
}

/**
 * If text follows a cell's closing quote, the parser keeps both quotes as part of the cell. That is
 * right for `"Hi" she said`. It is wrong for `"a" `, and where the first quote was never closed, so
 * that the cell has run on to another cell's opening quote.
 */
function isMisquoted(cell: string, raw: string, delimiter: string): boolean {
  if (!cell.startsWith('"') || raw.includes(`"${cell.replaceAll('"', '""')}"`)) return false;
  return cell.includes(delimiter) || LINE_BREAK.test(cell) || /"\s+$/.test(cell);
}
