import fc from 'fast-check';
import type { Dialect } from '../dialects';

export interface Day {
  readonly date: number;
  /** Sunday is 0. */
  readonly weekday: number;
  readonly daysInMonth: number;
}

/** A field's text and its meaning are made side by side, so the reference needs no parser. */
export interface Field<Value = number> {
  readonly text: string;
  readonly has: (value: Value) => boolean;
}

export interface Cron {
  readonly dialect: Dialect;
  readonly second: Field | undefined;
  readonly minute: Field;
  readonly hour: Field;
  readonly date: Field<Day>;
  readonly month: Field;
  readonly weekday: Field<Day>;
  readonly year: Field | undefined;
}

export interface Choices {
  readonly dialect: Dialect;
  /** Weighs how often a field of the calendar is left open. */
  readonly dayStars: number;
  /** The years that a year field names lie around this one. */
  readonly year: number;
  /** Keeps to the forms that the dialect's own system takes. */
  readonly isStrict?: boolean;
}

/** The values of a field, as they are counted through. */
interface Scale {
  readonly min: number;
  readonly max: number;
  readonly names?: readonly string[];
  readonly wraps: boolean;
  readonly hasNamedSteps: boolean;
}

const MONTHS = 'jan Feb MAR apr may jun jul aug sep Oct nov dec'.split(' ');
const WEEKDAYS = 'sun Mon TUE wed thu fri SAT'.split(' ');

const between = (min: number, max: number) => fc.integer({ min, max });
const isLikeQuartz = (dialect: Dialect): boolean => dialect === 'quartz' || dialect === 'aws';

/** It walks from one value to another, round the end of the field if it must. */
function span({ min, max }: Scale, text: string, from: number, to: number, by = 1): Field {
  const walked = [from];
  for (let at = from; at !== to;) walked.push((at = at === max ? min : at + 1));
  const values = walked.filter((_, index) => index % by === 0);
  return { text, has: (at) => values.includes(at) };
}

function term(scale: Scale): fc.Arbitrary<Field> {
  const { min, max, names = [], wraps, hasNamedSteps } = scale;
  const step = between(1, Math.min(max - min, 30));
  const ends = fc.tuple(between(min, max), between(min, max));
  return fc.tuple(ends, step, fc.boolean(), between(0, 4)).map(([both, by, isNamed, form]) => {
    const [from, to] = wraps || both[0] <= both[1] ? both : [both[1], both[0]];
    const mayName = isNamed && (hasNamedSteps || form < 2);
    const word = (at: number): string => (mayName ? names[at - min] : undefined) ?? String(at);
    // A range from Sunday to Sunday is a case of its own in Spring.
    if (form === 0 || (form < 3 && from === to)) return span(scale, word(from), from, from);
    if (form === 1) return span(scale, `${word(from)}-${word(to)}`, from, to);
    if (form === 2) return span(scale, `${word(from)}-${word(to)}/${by}`, from, to, by);
    return form === 3
      ? span(scale, `*/${by}`, min, max, by)
      : span(scale, `${word(from)}/${by}`, from, max, by);
  });
}

const open = <Value>(text: string): Field<Value> => ({ text, has: () => true });

function field<Value>(terms: fc.Arbitrary<Field<Value>>, stars: number, marks = ['*']) {
  const list = fc.array(terms, { minLength: 1, maxLength: 3 }).map((items): Field<Value> => ({
    text: items.map(({ text }) => text).join(','),
    has: (value) => items.some(({ has }) => has(value)),
  }));
  return fc.oneof(
    { arbitrary: fc.constantFrom(...marks).map(open<Value>), weight: stars },
    { arbitrary: list, weight: 4 },
  );
}

/** Of all the month's days from Monday to Friday, no other is as near to the target. */
function isNearest(target: number, day: Day): boolean {
  const dates = Array.from({ length: day.daysInMonth }, (_, index) => index + 1);
  const [nearest] = dates
    .filter((date) => ![0, 6].includes((day.weekday + 35 + date - day.date) % 7))
    .sort((a, b) => Math.abs(a - target) - Math.abs(b - target));
  return dates.includes(target) && nearest === day.date;
}

function specialDates(hasNearestBeforeLast: boolean): fc.Arbitrary<Field<Day>> {
  const back = between(1, 27);
  return fc.oneof(
    fc.constant({ text: 'L', has: (day: Day) => day.date === day.daysInMonth }),
    fc.constant({ text: 'LW', has: (day: Day) => isNearest(day.daysInMonth, day) }),
    back.map((days) => ({
      text: `L-${days}`,
      has: (day: Day) => day.date + days === day.daysInMonth,
    })),
    between(1, 31).map((date) => ({ text: `${date}W`, has: (day: Day) => isNearest(date, day) })),
    ...(hasNearestBeforeLast
      ? [
          back.map((days) => ({
            text: `L-${days}W`,
            has: (day: Day) => isNearest(day.daysInMonth - days, day),
          })),
        ]
      : []),
  );
}

/** Each dialect's numbers for Sunday to Saturday, in the order that its `*` goes through them. */
function weekOf(dialect: Dialect): { min: number; weekdays: number[] } {
  if (dialect === 'spring') return { min: 1, weekdays: [1, 2, 3, 4, 5, 6, 0] };
  return { min: isLikeQuartz(dialect) ? 1 : 0, weekdays: [0, 1, 2, 3, 4, 5, 6] };
}

function weekdayField(
  { dialect, dayStars, isStrict }: Choices,
  usual: Pick<Scale, 'wraps' | 'hasNamedSteps'>,
) {
  const { min, weekdays } = weekOf(dialect);
  const names = weekdays.map((weekday) => WEEKDAYS[weekday] ?? '');
  const numberOf = ({ weekday }: Day): number => min + weekdays.indexOf(weekday);
  const plain = term({ ...usual, min, max: min + 6, names }).map(({ text, has }) => ({
    text,
    has: (day: Day) => has(numberOf(day)),
  }));
  const nth = fc.tuple(between(min, min + 6), between(0, 5)).map(([number, place]) => ({
    text: place === 0 ? `${number}L` : `${number}#${place}`,
    has: (day: Day) =>
      numberOf(day) === number &&
      (place === 0 ? day.date + 7 > day.daysInMonth : Math.ceil(day.date / 7) === place),
  }));
  const only = (text: string, ...some: number[]) =>
    fc.constant({ text, has: (day: Day) => some.includes(day.weekday) });

  if (isLikeQuartz(dialect))
    return fc.oneof({ arbitrary: field(plain, 1), weight: 4 }, nth, only('L', 6));
  if (isStrict && dialect === 'kubernetes') return field(plain, dayStars, ['*', '?']);
  const sundays = fc.oneof(
    only('0', 0),
    only('7', 0),
    only('0-2', 0, 1, 2),
    only('5-7', 5, 6, 0),
    only('7-1', 0, 1),
  );
  return field(fc.oneof({ arbitrary: plain, weight: 3 }, nth, sundays), dayStars, ['*', '?']);
}

/** Hours lean to the night, when clocks change. */
export function randomCron(choices: Choices): fc.Arbitrary<Cron> {
  const { dialect, dayStars, year, isStrict = false } = choices;
  const usual = {
    wraps: !isStrict || isLikeQuartz(dialect),
    hasNamedSteps: !isLikeQuartz(dialect),
  };
  const upTo = (min: number, max: number, names?: string[]) => term({ ...usual, min, max, names });
  const night = fc
    .constantFrom(23, 0, 1, 2, 3)
    .map((hour): Field => ({ text: String(hour), has: (at) => at === hour }));
  const plainDates = upTo(1, 31).map(({ text, has }) => ({
    text,
    has: (day: Day) => has(day.date),
  }));
  const dates =
    isStrict && dialect === 'kubernetes'
      ? plainDates
      : fc.oneof(
          { arbitrary: plainDates, weight: 2 },
          specialDates(!isStrict || dialect !== 'spring'),
        );
  const years = fc
    .tuple(between(year - 3, year + 1), between(0, 4), between(0, 3))
    .map(([from, more, form]): Field => {
      const scale = { ...usual, min: 1970, max: 2199 };
      if (form === 0) return span(scale, String(from), from, from);
      if (form === 1) return span(scale, `${from}-${from + more}`, from, from + more);
      return form === 2
        ? span(scale, `${from}/${more + 1}`, from, 2199, more + 1)
        : span(scale, `*/${more + 1}`, 1970, 2199, more + 1);
    });

  const [none, second, anyYear] = [fc.constant(undefined), field(upTo(0, 59), 1), field(years, 4)];
  const fields = fc.record({
    dialect: fc.constant(dialect),
    second: {
      debian: fc.oneof(none, none, second),
      kubernetes: none,
      quartz: second,
      spring: second,
      aws: none,
    }[dialect],
    minute: field(upTo(0, 59), 1),
    hour: field(fc.oneof(upTo(0, 23), night), 1),
    date: field(dates, dayStars, isLikeQuartz(dialect) ? ['*'] : ['*', '?']),
    month: field(upTo(1, 12, MONTHS), 2 * dayStars),
    weekday: weekdayField(choices, usual),
    year: {
      debian: none,
      kubernetes: none,
      quartz: fc.oneof(none, anyYear),
      spring: none,
      aws: anyYear,
    }[dialect],
  });
  if (!isLikeQuartz(dialect)) return fields;
  return fc
    .tuple(fields, fc.constantFrom('date', 'weekday'))
    .map(([cron, unused]) => ({ ...cron, [unused]: open('?') }));
}

export function textOf({ second, minute, hour, date, month, weekday, year }: Cron): string {
  return [second, minute, hour, date, month, weekday, year]
    .flatMap((one) => one?.text ?? [])
    .join(' ');
}
