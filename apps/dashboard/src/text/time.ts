export const TIME_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Milliseconds since 1970, or RFC 3339. */
export type Instant = number | string;

export const msOf = (at: Instant): number => new Date(at).getTime();

/** As `2027-01-01T08:07:00.000`, on this browser's clock. */
export function localText(at: Instant): string {
  const date = new Date(at);
  return new Date(date.getTime() - date.getTimezoneOffset() * MINUTE).toISOString().slice(0, -1);
}

/** What was typed in a `datetime-local` field, as RFC 3339. Empty stays empty. */
export const instantIn = (typed: string): string => typed && new Date(typed).toISOString();

export const typedTimeOf = (at: Instant): string => localText(at).slice(0, 19);

/** As `2027-01-01 08:07:00`, on a zone's clocks. Null if this browser does not know the zone. */
export function zonedText(at: Instant, timeZone: string): string | null {
  try {
    // Sweden writes dates in this order.
    return new Date(at).toLocaleString('sv-SE', { timeZone });
  } catch {
    return null;
  }
}

export const dateTimeText = (at: Instant): string => typedTimeOf(at).replace('T', ' ');
export const exactText = (at: Instant): string => localText(at).replace('T', ' ');
export const minuteText = (at: Instant): string => localText(at).slice(11, 16);

const UNITS = [
  ['d', DAY, 'h', HOUR],
  ['h', HOUR, 'min', MINUTE],
  ['min', MINUTE, 's', SECOND],
] as const;

/** In at most two units. */
export function durationText(ms: number): string {
  if (Math.round(ms) < SECOND) return `${Math.round(ms)} ms`;
  const seconds = Number((ms / SECOND).toPrecision(3));
  if (seconds < 60) return `${seconds} s`;
  const whole = Math.round(ms / SECOND) * SECOND;
  const [large, largeMs, small, smallMs] = UNITS.find(([, size]) => whole >= size) ?? UNITS[2];
  const rest = Math.floor((whole % largeMs) / smallMs);
  return `${Math.floor(whole / largeMs)} ${large}${rest === 0 ? '' : ` ${rest} ${small}`}`;
}

export const secondsText = (seconds: number): string => durationText(seconds * SECOND);

export function relativeText(at: Instant, now: number): string {
  const ahead = msOf(at) - now;
  const step = Math.abs(ahead) < 10 * MINUTE ? SECOND : MINUTE;
  const distance = Math.round(Math.abs(ahead) / step) * step;
  if (distance === 0) return 'now';
  return ahead > 0 ? `in ${durationText(distance)}` : `${durationText(distance)} ago`;
}
