export interface Field {
  readonly name: string;
  /** What `*` goes through. */
  readonly min: number;
  readonly max: number;
  /** One more number that it takes, just outside those: Sunday's second. */
  readonly alias?: number;
  /** The names of its values, from `min` on. */
  readonly names?: readonly string[];
  /** What it takes besides numbers, ranges and steps. */
  readonly otherForms?: string;
}

const MONTHS =
  'JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER';
const MONDAY_TO_SATURDAY = 'MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY'.split(' ');

export const SECOND: Field = { name: 'second', min: 0, max: 59 };
export const MINUTE: Field = { name: 'minute', min: 0, max: 59 };
export const HOUR: Field = { name: 'hour', min: 0, max: 23 };
export const DAY: Field = {
  name: 'day-of-month',
  min: 1,
  max: 31,
  otherForms: 'L or L-2 from the end, 15W or LW for the nearest weekday',
};
export const MONTH: Field = { name: 'month', min: 1, max: 12, names: MONTHS.split(' ') };
export const YEAR: Field = { name: 'year', min: 1970, max: 2199 };

const WEEKDAY = {
  name: 'day-of-week',
  otherForms: 'MON#2 for the second Monday, FRIL for the last Friday',
};

export const SUNDAY_IS_0: Field = {
  ...WEEKDAY,
  min: 0,
  max: 6,
  alias: 7,
  names: ['SUNDAY', ...MONDAY_TO_SATURDAY],
};
export const SUNDAY_IS_1: Field = {
  ...WEEKDAY,
  min: 1,
  max: 7,
  names: ['SUNDAY', ...MONDAY_TO_SATURDAY],
};
export const SUNDAY_IS_7: Field = {
  ...WEEKDAY,
  min: 1,
  max: 7,
  alias: 0,
  names: [...MONDAY_TO_SATURDAY, 'SUNDAY'],
};
