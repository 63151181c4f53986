import cronstrue from 'cronstrue';

/*
 * Cronstrue reads some expressions otherwise than Tocsin runs them. It calls a step of 7 minutes "every
 * 7 minutes", though the step starts again each hour, and its words do not say whether both day fields
 * must match or either. So it is given only plain forms, and all else gets no reading.
 */

const NICKNAMES: Readonly<Partial<Record<string, string>>> = {
  '@YEARLY': '0 0 1 1 *',
  '@ANNUALLY': '0 0 1 1 *',
  '@MONTHLY': '0 0 1 * *',
  '@WEEKLY': '0 0 * * 0',
  '@DAILY': '0 0 * * *',
  '@MIDNIGHT': '0 0 * * *',
  '@HOURLY': '0 * * * *',
};
const MONTHS =
  'JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER';
const WEEKDAYS = 'SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY';
const DAYS_IN_WEEK = 7;
/** These agree on every plain form. Quartz and AWS number the weekdays in another way. */
const READ_ALIKE = ['', 'debian', 'kubernetes', 'spring'];

/** A cron expression in plain words, or null where the words could mislead. */
export function cronText(expression: string, dialect = ''): string | null {
  const text = expression.trim().toUpperCase();
  if (!READ_ALIKE.includes(dialect)) return null;
  const words = (NICKNAMES[text] ?? text).split(/\s+/).map((word) => (word === '?' ? '*' : word));
  if (words.length === 5) words.unshift('0');
  if (words.length !== 6) return null;
  const [second = '', minute = '', hour = '', day = '', ...named] = words.map(withoutLeadingZeros);
  const month = inNumbers(named[0] ?? '', MONTHS, 1);
  const weekday = inNumbers(named[1] ?? '', WEEKDAYS, 0);

  const isEveryMinute = minute === '*' && hour === '*';
  const isOneTime = [second, minute, hour].every((field) => /^\d+$/.test(field));
  // It would call the whole of the ninth hour "at 09:00".
  const hidesMinutes = hour.includes(',')
    ? !/^\d+$/.test(minute)
    : /^\d+$/.test(hour) && minute.includes(',');
  const isPlainTime =
    !hidesMinutes &&
    (second === '0' || isEveryMinute || isOneTime) &&
    [second, minute].every((field) => isSimple(field) || isEvenStep(field, 60)) &&
    (isSimple(hour) || (isEvenStep(hour, 24) && /^\d+$/.test(minute)));
  const isPlainDate =
    (day === '*' || weekday === '*') &&
    (isSimple(day) || day === 'L') &&
    isSimple(month) &&
    (isSimple(weekday, DAYS_IN_WEEK) || /^[0-6](#[1-5]|L)$/.test(weekday));
  if (!isPlainTime || !isPlainDate) return null;

  const fields = [minute, hour, day, month, weekday];
  try {
    const plain = (second === '0' ? fields : [second, ...fields]).join(' ');
    return cronstrue.toString(plain, { use24HourTimeFormat: true });
  } catch {
    return null;
  }
}

const withoutLeadingZeros = (field: string): string => field.replace(/\b0+(?=\d)/g, '');

function inNumbers(field: string, names: string, first: number): string {
  return field.replace(/[A-Z]{3,}/g, (word) => {
    const index = names.split(' ').findIndex((name) => [name, name.slice(0, 3)].includes(word));
    return index < 0 ? word : String(first + index);
  });
}

/** A star, a list of numbers, or one range that runs upwards and does not come round to its start. */
function isSimple(field: string, cycle = Infinity): boolean {
  const [, from, to] = /^(\d+)-(\d+)$/.exec(field) ?? [];
  const length = Number(to) - Number(from);
  return /^(\*|\d+(,\d+)*)$/.test(field) || (length > 0 && length < cycle);
}

/** Only a step that divides its field keeps the same gap when the field starts again. */
function isEvenStep(field: string, size: number): boolean {
  const step = Number(/^[*0]\/(\d+)$/.exec(field)?.[1]);
  return step < size && size % step === 0;
}
