const MAX_RETRY_AFTER_MS = 86_400_000;

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];

/** RFC 9110's three forms. `Date.parse` would read the last as local time, and `-1` as a year. */
const DATE_FORMS = [
  /^[a-z]{3}, (?<day>\d\d?) (?<month>[a-z]{3}) (?<year>\d{4}) (?<time>[\d:]{8}) (?:gmt|utc|\+0000)$/,
  /^[a-z]{6,9}, (?<day>\d\d)-(?<month>[a-z]{3})-(?<year>\d\d) (?<time>[\d:]{8}) gmt$/,
  /^[a-z]{3} (?<month>[a-z]{3}) {1,2}(?<day>\d\d?) (?<time>[\d:]{8}) (?<year>\d{4})$/,
];

/** The wait that a `Retry-After` header asks for, or null if it makes no sense. */
export function retryAfterMs(header: string | undefined, now: number): number | null {
  const text = header?.trim().toLowerCase();
  if (text === undefined) return null;
  const waitMs = /^\d+(?:\.\d+)?$/.test(text) ? Number(text) * 1000 : timeOf(text, now) - now;
  return Number.isNaN(waitMs) ? null : Math.min(MAX_RETRY_AFTER_MS, Math.max(0, Math.ceil(waitMs)));
}

function timeOf(text: string, now: number): number {
  const parts = DATE_FORMS.map((form) => form.exec(text)?.groups).find(Boolean);
  const { year, month = '', day = '', time = '' } = parts ?? {};
  if (year === undefined) return NaN;
  const fullYear = year.length === 2 ? nearestYear(Number(year), now) : year;
  const monthNumber = String(MONTHS.indexOf(month) + 1).padStart(2, '0');
  const date = new Date(`${fullYear}-${monthNumber}-${day.padStart(2, '0')}T${time}Z`);
  // A day that the month lacks would roll over into the next.
  return date.getUTCDate() === Number(day) ? date.getTime() : NaN;
}

function nearestYear(lastDigits: number, now: number): number {
  return lastDigits + 100 * Math.round((new Date(now).getUTCFullYear() - lastDigits) / 100);
}
