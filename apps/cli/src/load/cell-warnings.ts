import type { Warning } from '@tocsin/client';
import type { CellOptions } from './cells';
import type { Column } from './column-names';
import { mixesSeparators } from './list-cells';
import type { ReadOptions } from './row';

/* What is loaded as it is written, but is probably a mistake. */

/** How programs and spreadsheets print a missing value. Any of them may be meant as text. */
const LOOKS_EMPTY = /^(null|nil|None|NaN|nan|NaT|NA|<NA>|#?N\/A|undefined)$/;
const SPREADSHEET_DAMAGE = /^(\d[.,]\d+E\+\d\d|#(REF!|VALUE!|DIV\/0!|NAME\?|NUM!)|=".*")$/;

export function doubtsAboutColumn(name: string, { path: [field, member = ''] }: Column): Warning[] {
  if (field !== 'payload' || !/\.|\[\d+\]/.test(member)) return [];
  const detail = `The column ${name} gives one member named "${member}", and nests nothing. For a nested payload, give JSON in a column named payload.`;
  return [{ code: 'payload_not_nested', detail }];
}

export function doubtsAboutCell(
  name: string,
  { path }: Column,
  cell: string,
  { keepNulls, isCommaDecimal }: ReadOptions & CellOptions,
): Warning[] {
  const field = path.join('.');
  if (field === 'payload') return [];
  if (LOOKS_EMPTY.test(cell) && !keepNulls) {
    const detail = `${name} is the text ${cell}. If that stands for a missing value, give --null '${cell}'.`;
    return [{ code: 'null_as_text', detail }];
  }
  if (SPREADSHEET_DAMAGE.test(cell)) {
    const detail = `${name} looks like a spreadsheet's rounded number, error or formula, and is taken as written. Format the column as text, and export it again.`;
    return [{ code: 'spreadsheet_value', detail }];
  }
  if (field.endsWith('Seconds') && /^[1-9]\d{0,2}\.\d\d0$/.test(cell)) {
    const detail = `${name} is read as ${Number(cell)}. If its point groups thousands, write ${cell.replace('.', '')}.`;
    return [{ code: 'point_as_decimal', detail }];
  }
  const mayBeDecimal = mixesSeparators(cell) || (isCommaDecimal && /^\d+,\d+$/.test(cell));
  if (field === 'retry.backoffSeconds' && mayBeDecimal) {
    const detail = `${name} has a comma that is read as parting two waits. For a fraction, write a point, as in 0.5.`;
    return [{ code: 'comma_parts_list', detail }];
  }
  return [];
}
