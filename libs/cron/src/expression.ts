import { CronDate, CronPattern } from 'croner';
import { DAY, HOUR, MINUTE, MONTH, plainField, SECOND, WEEKDAY, type Field } from './fields';
import { quoted, Refusal } from './refusal';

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

const FIELDS = [SECOND, MINUTE, HOUR, DAY, MONTH, WEEKDAY];

/** February has both of its lengths. */
const MONTH_LENGTHS = [[31], [28, 29], [31], [30], [31], [30], [31], [31], [30], [31], [30], [31]];

/** In croner's mask for a weekday, bits 0 to 4 are its first to fifth in a month. */
const LAST_IN_MONTH_BIT = 1 << 5;

/**
 * A cron expression, matched against readings of a wall clock. A reading is a local date and time
 * in milliseconds, counted as if it were UTC, so croner never meets a change of clocks.
 */
export class Expression {
  /** As it was written, with single spaces and in one letter case. */
  readonly text: string;
  /** Whether it names times of day, and so runs once however the clocks change. */
  readonly hasFixedTime: boolean;
  private readonly pattern: CronPattern;
  /** A search in a zone asks for the same match several times as it closes in on it. */
  private lastAnswer = { after: 0, match: 0 };

  constructor(written: string) {
    this.text = tidy(written);
    const words = wordsOf(this.text);
    const plain = FIELDS.map((field, index) => plainField(field, words[index] ?? ''));
    const hasStar = (field: Field) => plain[FIELDS.indexOf(field)]?.startsWith('*') === true;

    this.hasFixedTime = !hasStar(MINUTE) && !hasStar(HOUR);
    this.pattern = new CronPattern(plain.join(' '));
    // Croner needs both day fields only beside a bare star, and Debian beside `*/2` as well.
    this.pattern.useAndLogic = hasStar(DAY) || hasStar(WEEKDAY);
    // Without a year field croner never reads this table, which would hold 80 KB an expression.
    this.pattern.year = [];

    if (!hasSomeDay(this.pattern)) {
      const reason = 'none of its months ever has such a day';
      throw new Refusal('cron', `${quoted(this.text)} never matches: ${reason}.`);
    }
  }

  /** The first matching reading after this one. */
  matchAfter(reading: number): number | null {
    const { after, match } = this.lastAnswer;
    if (after <= reading && reading < match) return match;
    const found = new CronDate(new Date(reading), 0).increment(this.pattern, {}, false);
    if (found === null) return null;
    this.lastAnswer = { after: reading, match: found.getTime() };
    return this.lastAnswer.match;
  }
}

function tidy(written: string): string {
  if (written.length > MAX_CRON_LENGTH) {
    throw new Refusal('cron', `may have at most ${MAX_CRON_LENGTH} characters.`);
  }
  const text = written.trim().split(/\s+/).join(' ');
  return text.startsWith('@') ? text.toLowerCase() : text.toUpperCase();
}

/** All six fields, from the second on. */
function wordsOf(text: string): string[] {
  if (text.startsWith('@') && !NICKNAMES.has(text)) {
    const known = [...NICKNAMES.keys()].join(', ');
    throw new Refusal('cron', `${quoted(text)} is not one of ${known}.`);
  }
  if (/^(CRON_)?TZ=/.test(text)) {
    throw new Refusal('cron', 'cannot hold a zone. Give that as timezone.');
  }
  const words = text === '' ? [] : (NICKNAMES.get(text) ?? text).split(' ');
  if (words.length === FIELDS.length) return words;
  if (words.length === FIELDS.length - 1) return ['0', ...words];
  throw new Refusal(
    'cron',
    `needs 5 fields (minute, hour, day-of-month, month, day-of-week), or 6 with the second first, and has ${words.length}.`,
  );
}

/**
 * Croner would search 400 years to find that there is none. But each date falls on each weekday in
 * some year, so it is enough that a date exists in the right week of its month.
 */
function hasSomeDay(pattern: CronPattern): boolean {
  if (!pattern.useAndLogic) return true;
  const weeks = pattern.dayOfWeek.reduce((all, mask) => all | mask);
  const lengths = new Set(MONTH_LENGTHS.filter((_, month) => pattern.month[month]).flat());
  return [...lengths].some((length) =>
    pattern.day.slice(0, length).some((isListed, index) => {
      const isDate = isListed === 1 || (pattern.lastDayOfMonth && index === length - 1);
      const week = (1 << Math.floor(index / 7)) | (index + 7 >= length ? LAST_IN_MONTH_BIT : 0);
      return isDate && (weeks & week) !== 0;
    }),
  );
}
