import { OperatorError } from '@tocsin/system';

export interface CellOptions {
  /** Where cells are parted by semicolons, a comma is likely to be the decimal mark. */
  readonly isCommaDecimal: boolean;
  /** Whether braces around a list are part of its words. */
  readonly keepsBraces?: true;
}

export const shown = (cell: string): string => JSON.stringify(cell.slice(0, 40));

export function number(cell: string, options: CellOptions): number {
  const text = withoutGrouping(cell);
  if (mayBeThousands(text, options)) {
    const fraction = String(Number(text.replace(',', '.')));
    const clear = mayBeThousands(fraction, options) ? `${fraction}0` : fraction;
    const whole = text.replace(/[.,]/, '');
    throw new OperatorError(`${shown(cell)} can be read two ways. Write ${whole} or ${clear}.`);
  }
  if (/^\+?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?$/i.test(text)) return Number(text.replace(',', '.'));
  throw new OperatorError(`${shown(cell)} is not a number such as 90 or 0.5.`);
}

function mayBeThousands(text: string, { isCommaDecimal }: CellOptions): boolean {
  return (isCommaDecimal ? /^[1-9]\d{0,2}[.,]\d{3}$/ : /^[1-9]\d{0,2},\d{3}$/).test(text);
}

/** A point or a comma groups digits for certain if it comes twice, or if the other one follows. */
function withoutGrouping(cell: string): string {
  const [, mark] =
    /^[1-9]\d{0,2}([.,])\d{3}(?=[.,])(?:\1\d{3})*(?:(?!\1)[.,]\d+)?$/.exec(cell) ?? [];
  return mark ? cell.replaceAll(mark, '') : cell.replace(/(?<=\d)[\s'’](?=\d{3})/g, '');
}

export function flag(cell: string): boolean {
  if (/^(true|t|yes|y|on|1(\.0)?)$/i.test(cell)) return true;
  if (/^(false|f|no|n|off|0(\.0)?)$/i.test(cell)) return false;
  throw new OperatorError(`${shown(cell)} is neither true nor false. Write one of those.`);
}

export const object = (cell: string): unknown => parsed(cell, '{"Name": "value"}');

export function jsonText(cell: string): string {
  parsed(cell, '{"orderId": 7}. For plain text, use payloadText, or a column such as payload.note');
  return cell;
}

/** The cell is not quoted, since it may hold a credential. */
export function parsed(cell: string, example: string): unknown {
  try {
    return JSON.parse(cell);
  } catch {
    throw new OperatorError(`Expected JSON, such as ${example}.`);
  }
}
