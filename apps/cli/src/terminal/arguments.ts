import { RawJson } from '@tocsin/client';
import { InvalidArgumentError } from 'commander';

/* Commander puts each message after the flag and its value. */

const UNIT_MS: Readonly<Record<string, number>> = {
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: 86_400_000,
  w: 604_800_000,
};
const UNIT = 'ms|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?';
const TERM = new RegExp(String.raw`(\d+(?:\.\d+)?) ?(${UNIT}) ?`, 'giy');

/** `90s`, `1h30m` or `2 days`, in seconds. */
export function duration(text: string): number {
  const terms = [...text.trim().matchAll(TERM)];
  const isWhole = terms.length > 0 && terms.map(([term]) => term).join('') === text.trim();
  // A capital M is a month to many, and months have no one length.
  if (text !== '0' && (!isWhole || /\d ?M(?![a-zA-Z])/.test(text))) {
    throw new InvalidArgumentError('Expected a duration such as 30s, 10m, 1h30m or 7d.');
  }
  const unitMs = (unit: string): number => UNIT_MS[unit] ?? UNIT_MS[unit.charAt(0)] ?? NaN;
  const parts = terms.map(([, count, unit = '']) => Number(count) * unitMs(unit.toLowerCase()));
  return parts.reduce((sum, part) => sum + part, 0) / 1000;
}

export function number(text: string): number {
  if (!/^\d+(\.\d+)?$/.test(text)) throw new InvalidArgumentError('Expected a number, such as 5.');
  return Number(text);
}

export function json(text: string): RawJson {
  try {
    return new RawJson(text);
  } catch {
    throw new InvalidArgumentError(`Expected JSON, such as '{"orderId": 7}' or '"some text"'.`);
  }
}

/** For a flag that may be given several times. */
export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

export const examples = (...lines: string[]): string =>
  `\nExamples:\n${lines.map((line) => `  tocsin ${line}`).join('\n')}`;
