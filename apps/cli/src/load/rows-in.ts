import { OperatorError } from '@tocsin/system';
import { csvRows } from './csv-rows';
import { jsonRows, NOT_A_ROW, ndjsonRows } from './json-rows';
import { LINE_BREAK, type ReadOptions, type Rows } from './row';

const START_WITHIN_LINES = 100;
/** An array, an indented object, or a batch's body. A title such as `[Draft]` is none of them. */
const JSON_DOCUMENT = /^\s*(\[\s*(\{|\]?\s*$)|\{\s*($|"triggers"\s*:))/;

/** Tells the format by what the file holds, whatever it is called. */
export function rowsIn(text: string, options: ReadOptions): Rows {
  if (text.trim() === '') throw new OperatorError('The file is empty.');
  const first = text.split(LINE_BREAK, START_WITHIN_LINES).find((line) => !NOT_A_ROW.test(line));
  if (JSON_DOCUMENT.test(first ?? '')) return jsonRows(text, options);
  return first?.trimStart().startsWith('{') ? ndjsonRows(text, options) : csvRows(text, options);
}
