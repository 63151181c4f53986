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
  const [fraction = '', offset, sign] = match.slice(7);
  if (offset === undefined) return 'no_offset';
  const part = (group: number): number => Number(match[group] ?? 0);

  const day = new Date(0);
  day.setUTCFullYear(part(1), part(2) - 1, part(3));
  if (day.getUTCMonth() !== part(2) - 1) return 'impossible';

  const isLeapSecond = part(5) === 59 && part(6) === 60;
  const timeMs = clockMs(part(4), part(5), isLeapSecond ? 59 : part(6)) + (isLeapSecond ? 1000 : 0);
  const offsetMs = clockMs(part(10), part(11), part(12)) * (sign === '-' ? -1 : 1);
  const instant = day.getTime() + timeMs + fractionMs(fraction) - offsetMs;
  return Number.isNaN(instant) ? 'impossible' : instant;
}

/** For the end of a range, which rounding up could take past a slot. */
export function parseInstantRoundingDown(text: string): number | InstantFault {
  return parseInstant(text.replace(/([.,]\d{3})\d+/, '$1'));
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

export function formatInstant(instant: number): string {
  return new Date(instant).toISOString();
}

export function formatInstantOrNull(instant: number | null): string | null {
  return instant === null ? null : formatInstant(instant);
}
