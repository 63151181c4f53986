import fc from 'fast-check';

export interface Day {
  readonly date: number;
  readonly weekday: number;
  readonly daysInMonth: number;
}

/** A field's text and its meaning are made side by side, so the reference needs no parser. */
export interface Field<Value = number> {
  readonly text: string;
  readonly has: (value: Value) => boolean;
}

export interface Cron {
  readonly second: Field | undefined;
  readonly minute: Field;
  readonly hour: Field;
  readonly date: Field<Day>;
  readonly month: Field;
  readonly weekday: Field<Day>;
}

const MONTHS = 'jan Feb MAR april may jun jul aug sep October nov dec'.split(' ');
const WEEKDAYS = 'sun Mon TUESDAY wed thu fri SAT'.split(' ');

const between = (min: number, max: number) => fc.integer({ min, max });

function term(min: number, max: number, names: string[] = []): fc.Arbitrary<Field> {
  const value = fc
    .tuple(between(min, max), fc.boolean())
    .map(([at, isNamed]) => ({ at, text: (isNamed ? names[at - min] : null) ?? String(at) }));
  const range = fc
    .tuple(value, value)
    .map(([one, other]) => (one.at <= other.at ? { one, other } : { one: other, other: one }));
  const step = between(1, Math.min(max, 30));
  const span = (text: string, from: number, to: number, by = 1): Field => ({
    text,
    has: (at) => at >= from && at <= to && (at - from) % by === 0,
  });
  return fc.oneof(
    value.map(({ at, text }) => span(text, at, at)),
    range.map(({ one, other }) => span(`${one.text}-${other.text}`, one.at, other.at)),
    fc
      .tuple(range, step)
      .map(([{ one, other }, by]) => span(`${one.text}-${other.text}/${by}`, one.at, other.at, by)),
    step.map((by) => span(`*/${by}`, min, max, by)),
  );
}

function field<Value>(terms: fc.Arbitrary<Field<Value>>, stars: number) {
  const star = fc.constantFrom('*', '?').map((text): Field<Value> => ({ text, has: () => true }));
  const list = fc.array(terms, { minLength: 1, maxLength: 3 }).map((items): Field<Value> => ({
    text: items.map(({ text }) => text).join(','),
    has: (value) => items.some(({ has }) => has(value)),
  }));
  return fc.oneof({ arbitrary: star, weight: stars }, { arbitrary: list, weight: 4 });
}

const dateTerm = fc.oneof(
  {
    weight: 5,
    arbitrary: term(1, 31).map(({ text, has }) => ({ text, has: (day: Day) => has(day.date) })),
  },
  { weight: 1, arbitrary: fc.constant({ text: 'L', has: (day: Day) => isLast(day, 1) }) },
);

const weekdayTerm = fc.oneof(
  term(0, 7, WEEKDAYS).map(({ text, has }) => ({
    text,
    has: ({ weekday }: Day) => has(weekday) || (weekday === 0 && has(7)),
  })),
  fc.tuple(between(0, 7), between(0, 5)).map(([weekday, nth]) => ({
    text: nth === 0 ? `${weekday}L` : `${weekday}#${nth}`,
    has: (day: Day) =>
      day.weekday === weekday % 7 && (nth === 0 ? isLast(day, 7) : Math.ceil(day.date / 7) === nth),
  })),
);

function isLast({ date, daysInMonth }: Day, days: number): boolean {
  return date > daysInMonth - days;
}

/** `dayStars` weighs how often a field of the calendar is left open. Hours lean to the night. */
export function randomCron(dayStars: number): fc.Arbitrary<Cron> {
  const night = fc
    .constantFrom(23, 0, 1, 2, 3)
    .map((hour): Field => ({ text: String(hour), has: (at) => at === hour }));
  return fc.record({
    second: fc.oneof(fc.constant(undefined), fc.constant(undefined), field(term(0, 59), 1)),
    minute: field(term(0, 59), 1),
    hour: field(fc.oneof(term(0, 23), night), 1),
    date: field(dateTerm, dayStars),
    month: field(term(1, 12, MONTHS), 2 * dayStars),
    weekday: field(weekdayTerm, dayStars),
  });
}

export function textOf({ second, minute, hour, date, month, weekday }: Cron): string {
  return [second, minute, hour, date, month, weekday].flatMap((one) => one?.text ?? []).join(' ');
}
