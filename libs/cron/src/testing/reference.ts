import type { Cron, Day, Field } from './random-cron';

const MINUTE_MS = 60_000;
const MINUTES_A_DAY = 1440;
const SECONDS = Array.from({ length: 60 }, (_, second) => second);

/** What a zone's clocks read, in minutes since 1970, at each minute from `start` on. */
export interface Clocks {
  readonly start: number;
  readonly readings: readonly number[];
}

/** Clocks have long changed only on a quarter of an hour, so Node is asked no more often. */
export function watchClocks(timeZone: string, start: number, days: number): Clocks {
  const format = new Intl.DateTimeFormat('sv', {
    timeZone,
    dateStyle: 'short',
    timeStyle: 'short',
  });
  const readings: number[] = [];
  while (readings.length < days * MINUTES_A_DAY) {
    const shown = format.format(start + readings.length * MINUTE_MS).replace(' ', 'T');
    const reading = Date.parse(`${shown}Z`) / MINUTE_MS;
    for (let minute = 0; minute < 15; minute += 1) readings.push(reading + minute);
  }
  return { start, readings };
}

/** Every run, found as a cron daemon would: by waking each minute and looking at the clock. */
export function referenceRuns(cron: Cron, { start, readings }: Clocks): number[] {
  const matches = matcherFor(cron);
  const seconds = SECONDS.filter((second) => cron.second?.has(second) ?? second === 0);
  const hasFixedTime = !isStarred(cron.minute) && !isStarred(cron.hour);
  const runs: number[] = [];
  let furthest = (readings[0] ?? 0) - 1;
  readings.forEach((reading, minute) => {
    const now = start + minute * MINUTE_MS;
    const isRepeat = reading <= furthest;
    let wasSkipped = false;
    for (let skipped = furthest + 1; skipped < reading; skipped += 1) {
      wasSkipped ||= matches(skipped);
    }
    if (!isRepeat) furthest = reading;

    if (hasFixedTime && wasSkipped) runs.push(now);
    if (!matches(reading) || (hasFixedTime && isRepeat)) return;
    for (const second of seconds) {
      if (runs.at(-1) !== now + second * 1000) runs.push(now + second * 1000);
    }
  });
  return runs;
}

function matcherFor(cron: Cron): (reading: number) => boolean {
  let today = { midnight: NaN, matches: false };
  return (reading) => {
    const minutes = reading % MINUTES_A_DAY;
    if (reading - minutes !== today.midnight) {
      today = {
        midnight: reading - minutes,
        matches: matchesDay(cron, new Date(reading * MINUTE_MS)),
      };
    }
    const minute = minutes % 60;
    return today.matches && cron.hour.has((minutes - minute) / 60) && cron.minute.has(minute);
  };
}

function matchesDay({ dialect, date, month, weekday, year }: Cron, at: Date): boolean {
  const day: Day = {
    date: at.getUTCDate(),
    weekday: at.getUTCDay(),
    daysInMonth: new Date(Date.UTC(at.getUTCFullYear(), at.getUTCMonth() + 1, 0)).getUTCDate(),
  };
  if (!month.has(at.getUTCMonth() + 1) || year?.has(at.getUTCFullYear()) === false) return false;
  const isWhole = ({ text }: Field<Day>): boolean =>
    text.split(',').some((item) => ['*', '?', '*/1'].includes(item));
  const needsBoth =
    dialect === 'debian'
      ? [date, weekday].some(isStarred)
      : dialect !== 'kubernetes' || [date, weekday].some(isWhole);
  return needsBoth ? date.has(day) && weekday.has(day) : date.has(day) || weekday.has(day);
}

function isStarred({ text }: Pick<Field, 'text'>): boolean {
  return text.startsWith('*') || text.startsWith('?');
}
