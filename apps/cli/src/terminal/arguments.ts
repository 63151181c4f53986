import { RawJson } from '@tocsin/client';
import { parseDuration } from '@tocsin/contracts/duration';
import { InvalidArgumentError, Option } from 'commander';

/* Commander puts each message after the flag and its value. */

/** `90s`, `1h30m` or `2 days`, in seconds. */
export function duration(text: string): number {
  const seconds = parseDuration(text);
  if (seconds !== undefined) return seconds;
  throw new InvalidArgumentError('Expected a duration such as 30s, 10m, 1h30m or 7d.');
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

export const encodingOption = (): Option =>
  new Option('--encoding <name>', "the file's, if not UTF-8 or UTF-16, such as windows-1252");

export const examples = (...lines: string[]): string =>
  `\nExamples:\n${lines.map((line) => `  tocsin ${line}`).join('\n')}`;
