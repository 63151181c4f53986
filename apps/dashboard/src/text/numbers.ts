const WHOLE = new Intl.NumberFormat('en', { maximumFractionDigits: 2 });
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export const numberText = (value: number): string => WHOLE.format(value);
export const compactText = (value: number): string => COMPACT.format(value);

export function countText(count: number, noun: string): string {
  return `${numberText(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function bytesText(bytes: number): string {
  return bytes < 1024 ? countText(bytes, 'byte') : `${numberText(bytes / 1024)} KiB`;
}
