import { DAY } from './fields';
import { quoted, Refusal } from './refusal';
import { type Reading, type Term, termsOf } from './term';

/** All that the two day fields can ask of a day. */
export interface Day {
  readonly date: number;
  /** Sunday is 0. */
  readonly weekday: number;
  readonly daysInMonth: number;
}

export type DayTest = (day: Day) => boolean;

const [SUNDAY, SATURDAY, WEEK] = [0, 6, 7];
const MAX_DAYS_BEFORE_LAST = 30;
const SPECIAL_DATE = /^(?:L(?:-(?<back>\d+))?(?<nearLast>W)?|(?<date>\d+)W)$/;
const NTH_WEEKDAY = /^(?<weekday>\d+|[A-Z]+)(?:#(?<nth>\w*)|L)$/;

/** Reads the day-of-month and day-of-week fields together. */
export function dayTestOf(dates: string, weekdays: string, reading: Reading): DayTest {
  const { grammar } = reading;
  const dateTests = termsOf(DAY, dates, reading).map(dateTestOf);
  const weekdayTests = termsOf(grammar.weekday, weekdays, reading).map(weekdayTestOf);
  if (grammar.isLikeQuartz && weekdayTests.length > 1 && /[#L]/.test(weekdays)) {
    throw new Refusal(
      'cron',
      `has ${quoted(weekdays)} in its day-of-week field. In this dialect # and L cannot be in a list.`,
    );
  }
  const rule = grammar.dayRule(dates, weekdays);
  if (rule === 'refused') {
    throw new Refusal(
      'cron',
      'restricts both day-of-month and day-of-week. In this dialect one of them must be ?.',
    );
  }
  return (day) => {
    const isDate = dateTests.some((test) => test(day));
    if (isDate === (rule === 'either')) return isDate;
    return weekdayTests.some((test) => test(day));
  };
}

function dateTestOf(term: Term): DayTest {
  const special = SPECIAL_DATE.exec(term.text)?.groups;
  if (!special) {
    const dates = term.values();
    return ({ date }) => dates.includes(date);
  }
  term.reading.hasNewForm ||= term.text !== 'L';
  if (special.date !== undefined) {
    const target = term.value(special.date);
    return (day) => isWeekdayNearest(target, day);
  }
  const back = Number(special.back ?? 0);
  if (back > MAX_DAYS_BEFORE_LAST) term.refuse(`After L- comes at most ${MAX_DAYS_BEFORE_LAST}.`);
  if (special.nearLast) return (day) => isWeekdayNearest(day.daysInMonth - back, day);
  return ({ date, daysInMonth }) => date === daysInMonth - back;
}

/** The nearest of Monday to Friday is always in the same month. A month without the target has none. */
function isWeekdayNearest(target: number, { date, weekday, daysInMonth }: Day): boolean {
  if (target < 1 || target > daysInMonth) return false;
  const weekdayOfTarget = (((weekday + target - date) % WEEK) + WEEK) % WEEK;
  if (weekdayOfTarget === SATURDAY) return date === (target === 1 ? target + 2 : target - 1);
  if (weekdayOfTarget === SUNDAY)
    return date === (target === daysInMonth ? target - 2 : target + 1);
  return date === target;
}

function weekdayTestOf(term: Term): DayTest {
  const { isLikeQuartz } = term.reading.grammar;
  if (isLikeQuartz && term.text === 'L') return ({ weekday }) => weekday === SATURDAY;
  const fromSunday = (value: number): number => (value - term.value('SUN') + WEEK) % WEEK;

  const { weekday: word, nth = 'L' } = NTH_WEEKDAY.exec(term.text)?.groups ?? {};
  if (word === undefined) {
    const weekdays = term.values().map(fromSunday);
    return ({ weekday }) => weekdays.includes(weekday);
  }
  if (!/^[1-5L]$/.test(nth)) term.refuse('After # comes 1 to 5, or L for the last.');
  const wanted = fromSunday(term.value(word));
  return ({ date, weekday, daysInMonth }) =>
    weekday === wanted &&
    (nth === 'L' ? date + WEEK > daysInMonth : Math.ceil(date / WEEK) === Number(nth));
}

/** Each date falls on each weekday in some year, so no year has to be searched. */
export function hasSomeDay(test: DayTest, monthLengths: readonly number[]): boolean {
  return monthLengths.some((daysInMonth) =>
    Array.from({ length: daysInMonth * WEEK }).some((_, index) =>
      test({ date: 1 + Math.floor(index / WEEK), weekday: index % WEEK, daysInMonth }),
    ),
  );
}
