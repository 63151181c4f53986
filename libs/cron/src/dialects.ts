import {
  DAY,
  type Field,
  HOUR,
  MINUTE,
  MONTH,
  SECOND,
  SUNDAY_IS_0,
  SUNDAY_IS_1,
  SUNDAY_IS_7,
  YEAR,
} from './fields';

export type Dialect = 'debian' | 'kubernetes' | 'quartz' | 'spring' | 'aws';

/** How one system reads an expression. A form that it lacks is still taken if it has only one meaning. */
export interface Grammar {
  /** The orders in which it may have its fields. */
  readonly layouts: readonly (readonly Field[])[];
  readonly weekday: Field;
  /** Given the two day fields, whether a day must match both or either, or they cannot go together. */
  dayRule(date: string, weekday: string): 'both' | 'either' | 'refused';
  /** Whether a step may be longer than its field, and so name only its first value. */
  readonly takesLongSteps: boolean;
  /** Quartz reads a bare `L` as Saturday, and passes over parts of some other forms in silence. */
  readonly isLikeQuartz: boolean;
}

const fiveWith = (weekday: Field): Field[] => [MINUTE, HOUR, DAY, MONTH, weekday];
const startsWithStar = (field: string): boolean => /^[*?]/.test(field);
const hasWholeStar = (field: string): boolean => /(?:^|,)[*?](?:\/0*1)?(?:,|$)/.test(field);
const isOpen = (field: string): boolean => field === '*' || field === '?';

const QUARTZ: Grammar = {
  layouts: [
    [SECOND, ...fiveWith(SUNDAY_IS_1)],
    [SECOND, ...fiveWith(SUNDAY_IS_1), YEAR],
  ],
  weekday: SUNDAY_IS_1,
  dayRule: (...fields) => (fields.some(isOpen) ? 'both' : 'refused'),
  takesLongSteps: true,
  isLikeQuartz: true,
};

export const GRAMMARS: Readonly<Record<Dialect, Grammar>> = {
  debian: {
    layouts: [fiveWith(SUNDAY_IS_0), [SECOND, ...fiveWith(SUNDAY_IS_0)]],
    weekday: SUNDAY_IS_0,
    dayRule: (...fields) => (fields.some(startsWithStar) ? 'both' : 'either'),
    takesLongSteps: false,
    isLikeQuartz: false,
  },
  kubernetes: {
    layouts: [fiveWith(SUNDAY_IS_0)],
    weekday: SUNDAY_IS_0,
    dayRule: (...fields) => (fields.some(hasWholeStar) ? 'both' : 'either'),
    takesLongSteps: true,
    isLikeQuartz: false,
  },
  quartz: QUARTZ,
  spring: {
    layouts: [[SECOND, ...fiveWith(SUNDAY_IS_7)]],
    weekday: SUNDAY_IS_7,
    dayRule: () => 'both',
    takesLongSteps: true,
    isLikeQuartz: false,
  },
  aws: { ...QUARTZ, layouts: [[...fiveWith(SUNDAY_IS_1), YEAR]] },
};
