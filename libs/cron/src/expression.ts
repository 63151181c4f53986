import { CronDate, CronPattern } from 'croner';
import { type DayTest, dayTestOf, hasSomeDay } from './days';
import { type Dialect, GRAMMARS } from './dialects';
import { DAY, type Field, HOUR, MINUTE, MONTH, SECOND, YEAR } from './fields';
import { quoted, Refusal } from './refusal';
import { type Reading, termsOf } from './term';
import { DAY_MS, SECOND_MS } from './zone';

/** Enough to list every value of every field. */
export const MAX_CRON_LENGTH = 1000;

const NICKNAMES = new Map([
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *'],
  ['@monthly', '0 0 1 * *'],
  ['@weekly', '0 0 * * 0'],
  ['@daily', '0 0 * * *'],
  ['@midnight', '0 0 * * *'],
  ['@hourly', '0 * * * *'],
]);

/** February has both of its lengths. */
const MONTH_LENGTHS = [[31], [28, 29], [31], [30], [31], [30], [31], [31], [30], [31], [30], [31]];
const LAST_YEAR = 9999;

/**
 * A cron expression, matched against readings of a wall clock. A reading is a local date and time
 * in milliseconds, counted as if it were UTC, so nothing here meets a change of clocks.
 *
 * Croner finds the time of day. The days are matched here, since they are where the dialects differ.
 */
export class Expression {
  /** As it was written, with single spaces and in one letter case. */
  readonly text: string;
  /** Whether it names times of day, and so runs once however the clocks change. */
  readonly hasFixedTime: boolean;
  readonly reading: Readonly<Reading>;
  /** In order. Undefined if any year will do. */
  readonly years: readonly number[] | undefined;
  private readonly months: readonly number[];
  private readonly isDay: DayTest;
  private readonly times: CronPattern;
  /** A search in a zone asks for the same match several times as it closes in on it. */
  private lastAnswer = { after: 0, match: 0 };

  constructor(written: string, dialect: Dialect) {
    this.text = tidy(written);
    const readAs = NICKNAMES.has(this.text) ? 'debian' : dialect;
    const reading = (this.reading = {
      grammar: GRAMMARS[readAs],
      hasNewForm: false,
      hasLongStep: false,
    });
    const words = wordsOf(this.text, readAs);
    const wordOf = (field: Field): string => words.get(field) ?? (field === SECOND ? '0' : '*');
    const valuesOf = (field: Field): number[] =>
      [...new Set(termsOf(field, wordOf(field), reading).flatMap((term) => term.values()))].sort(
        (a, b) => a - b,
      );

    this.times = new CronPattern(`${[SECOND, MINUTE, HOUR].map(valuesOf).join(' ')} * * *`);
    // Without a year field croner never reads this table, which would hold 80 KB an expression.
    this.times.year = [];
    this.hasFixedTime = ![MINUTE, HOUR].some((field) => /^[*?/]/.test(wordOf(field)));
    this.months = valuesOf(MONTH);
    this.isDay = dayTestOf(wordOf(DAY), wordOf(reading.grammar.weekday), reading);
    this.years = wordOf(YEAR) === '*' ? undefined : valuesOf(YEAR);

    const lengths = new Set(this.months.flatMap((month) => MONTH_LENGTHS[month - 1] ?? []));
    if (!hasSomeDay(this.isDay, [...lengths]) || (this.years && this.dayFrom(0) === null)) {
      const reason = 'none of its months ever has such a day';
      throw new Refusal('cron', `${quoted(this.text)} never matches: ${reason}.`);
    }
  }

  /** The first matching reading after this one. */
  matchAfter(reading: number): number | null {
    const { after, match } = this.lastAnswer;
    if (after <= reading && reading < match) return match;
    const time = this.timeAfter(reading);
    const day = this.dayFrom(time);
    if (day === null) return null;
    this.lastAnswer = {
      after: reading,
      match: day <= time ? time : this.timeAfter(day - SECOND_MS),
    };
    return this.lastAnswer.match;
  }

  /** The next of its times of day, on whatever day. */
  private timeAfter(reading: number): number {
    const midnight = Math.floor(reading / DAY_MS) * DAY_MS;
    const found = new CronDate(new Date(reading - midnight), 0).increment(this.times, {}, false);
    return midnight + (found?.getTime() ?? Infinity);
  }

  /** The start of the first matching day that has not ended at a reading. */
  private dayFrom(reading: number): number | null {
    const start = new Date(reading);
    const [firstYear, today] = [start.getUTCFullYear(), Math.floor(reading / DAY_MS) * DAY_MS];
    for (let year = firstYear; year <= (this.years?.at(-1) ?? LAST_YEAR); year++) {
      if (this.years?.includes(year) === false) continue;
      for (const month of this.months) {
        const [first, end] = [Date.UTC(year, month - 1), Date.UTC(year, month)];
        const daysInMonth = (end - first) / DAY_MS;
        for (let at = Math.max(first, today); at < end; at += DAY_MS) {
          const date = 1 + (at - first) / DAY_MS;
          if (this.isDay({ date, weekday: new Date(at).getUTCDay(), daysInMonth })) return at;
        }
      }
    }
    return null;
  }
}

export function tidy(written: string): string {
  if (written.length > MAX_CRON_LENGTH) {
    throw new Refusal('cron', `may have at most ${MAX_CRON_LENGTH} characters.`);
  }
  const text = written.trim().split(/\s+/).join(' ');
  return text.startsWith('@') ? text.toLowerCase() : text.toUpperCase();
}

function wordsOf(text: string, dialect: Dialect): Map<Field, string> {
  if (text.startsWith('@') && !NICKNAMES.has(text)) {
    const known = [...NICKNAMES.keys()].join(', ');
    throw new Refusal('cron', `${quoted(text)} is not one of ${known}.`);
  }
  const words = text === '' ? [] : (NICKNAMES.get(text) ?? text).split(' ');
  const fits = ({ length }: readonly Field[]): boolean => length === words.length;
  const { layouts } = GRAMMARS[dialect];
  const layout = layouts.find(fits);
  if (layout) return new Map(layout.map((field, index) => [field, words[index] ?? '']));

  const needed = layouts.map(
    (fields) => `${fields.length} fields (${fields.map(({ name }) => name).join(', ')})`,
  );
  const others = Object.entries(GRAMMARS).flatMap(([name, grammar]) =>
    grammar.layouts.some(fits) ? name : [],
  );
  const hint = others.length > 0 ? ` That many fit the dialect ${others.join(' or ')}.` : '';
  throw new Refusal('cron', `needs ${needed.join(' or ')}, and has ${words.length}.${hint}`);
}
