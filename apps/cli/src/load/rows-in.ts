import { readTrigger } from '@tocsin/contracts';
import { OperatorError } from '@tocsin/system';
import { instantOf } from '../terminal/times';
import { csvRows } from './csv-rows';
import { atLine, type Draft, LINE_BREAK, type ReadOptions, type Row, type Rows } from './row';

const NOT_A_ROW = /^\s*(#|\/\/|$)/;

/** Tells NDJSON from CSV by what the file holds, whatever it is called. */
export function rowsIn(text: string, options: ReadOptions): Rows {
  const first = text.split(LINE_BREAK, 100).find((line) => !NOT_A_ROW.test(line));
  if (first === undefined && text.trim() === '') throw new OperatorError('The file is empty.');
  if (/^\s*(\[\s*(\{|$)|\{\s*$)/.test(first ?? '')) {
    throw new OperatorError(
      "Expected one JSON object on each line. `jq -c '.[]'` makes that of an array, and " +
        '`jq -c .` of indented objects.',
    );
  }
  if (!first?.trimStart().startsWith('{')) return csvRows(text, options);
  const lines = text.split(LINE_BREAK);
  const count = lines.filter((line) => !NOT_A_ROW.test(line)).length;
  return { rows: jsonRows(lines, options), count };
}

function* jsonRows(lines: readonly string[], options: ReadOptions): Generator<Row> {
  for (const [index, line] of lines.entries()) {
    if (!NOT_A_ROW.test(line)) yield atLine(index + 1, () => draftOf(line, options));
  }
}

function draftOf(line: string, options: ReadOptions): Draft {
  const { fields, payload } = readTrigger(Buffer.from(line));
  if (typeof fields.fireAt === 'string') fields.fireAt = instantOf(fields.fireAt, options);
  return { fields, payload: payload?.toString() };
}
