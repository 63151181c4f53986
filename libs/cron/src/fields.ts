import { quoted, Refusal } from './refusal';

export interface Field {
  readonly name: string;
  readonly min: number;
  readonly max: number;
  /** The names of its values, from `min` on. */
  readonly names?: readonly string[];
}

const MONTHS =
  'JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER';
const WEEKDAYS = 'SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY';
const LATE_SUNDAY = 7;

export const SECOND: Field = { name: 'second', min: 0, max: 59 };
export const MINUTE: Field = { name: 'minute', min: 0, max: 59 };
export const HOUR: Field = { name: 'hour', min: 0, max: 23 };
export const DAY: Field = { name: 'day-of-month', min: 1, max: 31 };
export const MONTH: Field = { name: 'month', min: 1, max: 12, names: MONTHS.split(' ') };
export const WEEKDAY: Field = { name: 'day-of-week', min: 0, max: 6, names: WEEKDAYS.split(' ') };

const SPAN = /^(?:[*?]|(?<first>\d+|[A-Z]+)(?:-(?<last>\d+|[A-Z]+))?)(?:\/(?<step>\d+))?$/;
const NTH_WEEKDAY = /^(?<weekday>\d+|[A-Z]+)(?:#(?<nth>\w*)|L)$/;

/**
 * Checks an upper-case field, and rewrites it in numbers, ranges and `*`. Croner reads more than is
 * documented here (`W`, `+`, ranges with `#`), so only this plain form ever reaches it.
 */
export function plainField(field: Field, text: string): string {
  return text
    .split(',')
    .map((term) => new Term(field, term).plain())
    .join(',');
}

/** One item of a field's list. */
class Term {
  constructor(
    private readonly field: Field,
    private readonly text: string,
  ) {}

  plain(): string {
    if (this.text === '') this.refuse('Remove the stray comma.');
    if (this.field === DAY && this.text === 'L') return 'L';
    const { weekday, nth = 'L' } = NTH_WEEKDAY.exec(this.text)?.groups ?? {};
    if (this.field !== WEEKDAY || weekday === undefined) return this.span();
    if (!/^[1-5L]$/.test(nth)) this.refuse('After # comes 1 to 5, or L for the last.');
    return `${this.value(weekday)}#${nth}`;
  }

  private span(): string {
    const { first, last, step } = SPAN.exec(this.text)?.groups ?? this.refuse(this.forms());
    const stepping = step === undefined ? '' : `/${this.step(Number(step))}`;
    if (first === undefined) return `*${stepping}`;

    let from = this.value(first);
    if (last === undefined && step === undefined) return String(from);
    let to = last === undefined ? this.field.max : this.value(last);
    // Sunday is whichever end of the week makes the range run forwards.
    if (this.field === WEEKDAY && from > to) {
      if (from === LATE_SUNDAY) from = 0;
      else if (to === 0) to = LATE_SUNDAY;
    }
    if (from > to) {
      const { min, max } = this.field;
      this.refuse(`A range runs upwards. To wrap round, write ${from}-${max},${min}-${to}.`);
    }
    return `${from}-${to}${stepping}`;
  }

  private value(word: string): number {
    const { min, max, names = [] } = this.field;
    const index = names.findIndex((name) => word === name || word === name.slice(0, 3));
    if (index >= 0) return min + index;

    const value = /^\d+$/.test(word) ? Number(word) : this.refuse(this.forms());
    const highest = this.field === WEEKDAY ? LATE_SUNDAY : max;
    if (value < min || value > highest) this.refuse(`Its values go from ${min} to ${highest}.`);
    return value;
  }

  private step(step: number): number {
    const size = this.field.max - this.field.min + 1;
    if (step >= 1 && step <= size) return step;
    return this.refuse(
      `A step is 1 to ${size}, and counts within its field. For other periods use everySeconds.`,
    );
  }

  private forms(): string {
    const named = this.field.names?.[1]?.slice(0, 3);
    const forms = ['*', 'a number', 'a range such as 1-5', 'a step such as */2'];
    if (named !== undefined) forms.push(`a name such as ${named}`);
    if (this.field === DAY) forms.push('L for the last day');
    if (this.field === WEEKDAY) forms.push('MON#2 for the second Monday', '5L for the last Friday');
    return `It takes ${forms.join(', ')}, or a list of those.`;
  }

  private refuse(advice: string): never {
    const found = this.text === '' ? 'an empty item' : quoted(this.text);
    throw new Refusal('cron', `has ${found} in its ${this.field.name} field. ${advice}`);
  }
}
