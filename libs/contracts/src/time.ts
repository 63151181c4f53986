const DATE = String.raw`(\d{4})-(\d\d)-(\d\d)`;
const TIME = String.raw`(\d\d):(\d\d)(?::(\d\d)(?:[.,](\d{1,30}))?)?`;
const OFFSET = String.raw`Z|UTC|([+-])(\d\d)(?::?(\d\d)(?::?(\d\d))?)?`;
/** Java adds the zone's name after the offset. The offset alone fixes the instant. */
const ZONE = String.raw`\[[^\[\]]{1,64}\]`;
const INSTANT = new RegExp(`^${DATE}[T ]${TIME}(?: ?(${OFFSET}))?(?:${ZONE})?$`, 'i');

export const EXAMPLE_INSTANT = '2027-01-01T08:00:00Z';

export type InstantFault = 'not_a_time' | 'no_offset' | 'impossible';

/**
 * Milliseconds since 1970, rounded up. `Date.parse` will not do: it takes 30 February, guesses a
 * zone when there is none, and rounds down.
 */
export function parseInstant(text: string): number | InstantFault {
  const match = INSTANT.exec(text);
  if (match === null) return 'not_a_time';
  const { 7: fraction = '', 8: offset, 9: sign } = match;
  if (offset === undefined) return 'no_offset';
  const part = (group: number): number => Number(match[group] ?? 0);

  const isLeapSecond = part(6) === 60;
  const timeMs = clockMs(part(4), part(5), isLeapSecond ? 59 : part(6)) + (isLeapSecond ? 1000 : 0);
  const offsetMs = clockMs(part(10), part(11), part(12)) * (sign === '-' ? -1 : 1);
  const second = dayMs(part(1), part(2), part(3)) + timeMs - offsetMs;
  // A leap second comes only at the end of a day in UTC.
  if (Number.isNaN(second) || (isLeapSecond && second % 86_400_000 !== 0)) return 'impossible';
  return second + fractionMs(fraction);
}

/** For the end of a range, which rounding up could take past a slot. */
export function parseInstantRoundingDown(text: string): number | InstantFault {
  return parseInstant(text.replace(/([.,]\d{3})\d+/, '$1'));
}

/** The calendar repeats after this, and `Date.UTC` would take a year under 100 for one of the 1900s. */
const CYCLE = { years: 400, ms: 146_097 * 86_400_000 };

function dayMs(year: number, month: number, day: number): number {
  const at = Date.UTC(year + CYCLE.years, month - 1, day);
  const exists = month >= 1 && month <= 12 && day >= 1;
  return exists && (day <= 28 || at < Date.UTC(year + CYCLE.years, month)) ? at - CYCLE.ms : NaN;
}

function clockMs(hours: number, minutes: number, seconds: number): number {
  if (hours > 23 || minutes > 59 || seconds > 59) return NaN;
  return ((hours * 60 + minutes) * 60 + seconds) * 1000;
}

function fractionMs(digits: string): number {
  return Number(digits.slice(0, 3).padEnd(3, '0')) + (/[1-9]/.test(digits.slice(3)) ? 1 : 0);
}

/** A few units in a double's last place: what a sum or a product of decimals can be off by. */
const FLOAT_NOISE = 4 * Number.EPSILON;

/** Rounds up, so that nothing is early, but not for noise such as 2.007 × 1000 = 2007.0000000000002. */
export function secondsToMs(seconds: number): number {
  return seconds === 0 ? 0 : Math.ceil(seconds * 1000 * (1 - FLOAT_NOISE));
}

/** Times that are shown together mostly share a few minutes, and `Date` is slow to print one. */
const minuteTexts = new Map<number, string>();
const MAX_MINUTE_TEXTS = 64;

export function formatInstant(instant: number): string {
  const minute = Math.floor(instant / 60_000);
  let text = minuteTexts.get(minute);
  if (text === undefined) {
    if (minuteTexts.size === MAX_MINUTE_TEXTS) minuteTexts.clear();
    minuteTexts.set(minute, (text = new Date(minute * 60_000).toISOString().slice(0, -7)));
  }
  const digits = String(100_000 + Math.floor(instant - minute * 60_000));
  return `${text}${digits.slice(1, 3)}.${digits.slice(3)}Z`;
}

export function formatInstantOrNull(instant: number | null): string | null {
  return instant === null ? null : formatInstant(instant);
}
