import type { Grammar } from './dialects';
import { type Field, YEAR } from './fields';
import { quoted, Refusal } from './refusal';

const SPAN = /^(?:[*?]|(?=\/)|(?<first>\d+|[A-Z]+)(?:-(?<last>\d+|[A-Z]+))?)(?:\/(?<step>\d+))?$/;

/** What reading an expression finds out besides its times. */
export interface Reading {
  readonly grammar: Grammar;
  /** It has a form that release 0.1.0 refuses. */
  hasNewForm: boolean;
  hasLongStep: boolean;
}

/** The items of an upper-case field's list. */
export function termsOf(field: Field, text: string, reading: Reading): Term[] {
  return text.split(',').map((item) => new Term(field, item, reading));
}

export class Term {
  constructor(
    private readonly field: Field,
    readonly text: string,
    readonly reading: Reading,
  ) {
    if (text === '') this.refuse('Remove the stray comma.');
  }

  /** Those of a number, a range or a step, each between the field's `min` and `max`. */
  values(): number[] {
    const { field, reading } = this;
    const { first, last, step } = SPAN.exec(this.text)?.groups ?? this.refuse(this.forms());
    if (first === undefined && this.text.startsWith('/') && !reading.grammar.isLikeQuartz)
      this.refuse(this.forms());
    const by = step === undefined ? 1 : this.step(Number(step), first);

    let from = first === undefined ? field.min : this.number(first);
    const isSingle = first !== undefined && last === undefined && step === undefined;
    let to = isSingle ? from : last === undefined ? field.max : this.number(last);
    // Spring starts a range from Sunday at 0, so `7-7` is its whole week.
    if (last !== undefined && from === field.max && field.alias === 0) from = 0;
    if (from > to) {
      if (field === YEAR) this.refuse('A range of years runs upwards.');
      // Sunday could always be at either end of a range.
      reading.hasNewForm ||=
        field.alias === undefined || (from !== field.alias && to !== field.min);
      to += this.size;
    }
    return Array.from({ length: Math.floor((to - from) / by) + 1 }, (_, index) =>
      this.within(from + index * by),
    );
  }

  value(word: string): number {
    return this.within(this.number(word));
  }

  refuse(advice: string): never {
    const found = this.text === '' ? 'an empty item' : quoted(this.text);
    throw new Refusal('cron', `has ${found} in its ${this.field.name} field. ${advice}`);
  }

  private get size(): number {
    return this.field.max - this.field.min + 1;
  }

  private within(value: number): number {
    return this.field.min + ((value - this.field.min + this.size) % this.size);
  }

  private number(word: string): number {
    const { min, max, alias = min, names = [] } = this.field;
    const index = names.findIndex((name) => word === name || word === name.slice(0, 3));
    if (index >= 0) return min + index;

    const value = /^\d+$/.test(word) ? Number(word) : this.refuse(this.forms());
    const [lowest, highest] = [Math.min(min, alias), Math.max(max, alias)];
    if (value < lowest || value > highest)
      this.refuse(`Its values go from ${lowest} to ${highest}.`);
    return value;
  }

  private step(step: number, first = ''): number {
    const { reading, size } = this;
    if (reading.grammar.isLikeQuartz && step > 1 && /^[A-Z]/.test(first)) {
      this.refuse(
        'Quartz passes over a step that follows a name. Leave the step out, or write numbers to have it count.',
      );
    }
    reading.hasLongStep ||= step > size;
    if (step >= 1 && (step <= size || reading.grammar.takesLongSteps))
      return Math.min(step, size + 1);
    return this.refuse(
      `A step is 1 to ${size}, and counts within its field. For other periods use everySeconds.`,
    );
  }

  private forms(): string {
    const { names, otherForms = [] } = this.field;
    const named = names?.[1] === undefined ? [] : `a name such as ${names[1].slice(0, 3)}`;
    const forms = ['*', 'a number', 'a range such as 1-5', 'a step such as */2', named, otherForms];
    return `It takes ${forms.flat().join(', ')}, or a list of those.`;
  }
}
