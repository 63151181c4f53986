import { OperatorError } from '@tocsin/system';
import { type CellOptions, number, parsed, shown } from './cells';

/** An item of a PostgreSQL array, such as `{a,"b c"}`, or of a Python list or set of strings. */
const ITEM = String.raw`"(?:[^"\\]|\\.)*"|'[^'\\]*'|[^\s{}",][^{}",]*`;
const PYTHON_LIST = /^\['[^'\\]*'(?:, ?'[^'\\]*')*\]$/;

/** An array as programs write one, or words with commas, semicolons or bars between them. */
export function words(cell: string, { keepsBraces }: CellOptions): unknown[] {
  if (PYTHON_LIST.test(cell) || (!keepsBraces && isInBraces(cell))) {
    return (cell.slice(1, -1).match(new RegExp(ITEM, 'g')) ?? []).map(unquoted);
  }
  if (cell.startsWith('[')) return parsed(cell, '["a", "b"]') as unknown[];
  return cell.split(/\s*[,;|]\s*/).filter((word) => word !== '');
}

export function numbers(cell: string, options: CellOptions): unknown[] {
  const mayHaveDecimalCommas = options.isCommaDecimal && mixesSeparators(cell);
  // `1,000` would be 1 and 0, and `60 120` would be 60120.
  const mayHaveThousands = /\d,0\d|\d\s[1-9]\d\d/.test(cell);
  if (!cell.startsWith('[') && (mayHaveDecimalCommas || mayHaveThousands)) {
    throw new OperatorError(
      `${shown(cell)} can be read two ways. Write it as JSON, such as [0.5, 90, 1000].`,
    );
  }
  const ofItem = { isCommaDecimal: false };
  return words(cell, options).map((each) =>
    typeof each === 'string' ? number(each, ofItem) : each,
  );
}

/** As in `0,5;1,5`. */
export const mixesSeparators = (cell: string): boolean =>
  /\d,\d/.test(cell) && /\d\s*[;|]\s*\d/.test(cell);

function isInBraces(cell: string): boolean {
  const between = cell.replace(new RegExp(ITEM, 'g'), '');
  return /^\{[\s,]*\}$/.test(between) && cell.startsWith('{') && cell.endsWith('}');
}

function unquoted(item: string): string {
  if (item === 'NULL') throw new OperatorError('The list holds a NULL. Take it out.');
  return /^(".*"|'.*')$/.test(item) ? item.slice(1, -1).replace(/\\(.)/g, '$1') : item.trim();
}
