import type { Dialect } from './dialects';
import type { Expression } from './expression';

/** Something that is accepted, and is probably a mistake. Callers branch on the codes. */
export interface Doubt {
  readonly code: string;
  readonly detail: string;
}

/** Six fields with `?` third or fifth. With the second first, those are the hour and the month. */
export function looksLikeAws(text: string): boolean {
  const words = text.split(' ');
  return words.length === 6 && (words[2] === '?' || words[4] === '?');
}

export const MAY_BE_AWS: Doubt = {
  code: 'cron_may_be_aws',
  detail:
    'cron has ? third or fifth of six fields, as an EventBridge expression has. Without a dialect its first field is the second. Give dialect "aws" to have it start with the minute and end with the year, or "debian" to keep the second first.',
};

interface Subject {
  readonly expression: Expression;
  readonly timezone: string;
  readonly dialect: Dialect | null;
}

const RULES: readonly (Doubt & { appliesTo(subject: Subject): boolean })[] = [
  {
    ...MAY_BE_AWS,
    appliesTo: ({ expression, dialect }) => !dialect && looksLikeAws(expression.text),
  },
  {
    code: 'cron_may_be_quartz',
    detail:
      'cron looks like one of Quartz, where Sunday is 1. Without a dialect Sunday is 0 and Monday is 1. Give dialect "quartz", "spring" or "debian", or write the days as names.',
    appliesTo: ({ expression, dialect }) =>
      !dialect && /^(?:\S+ ){3}\? \S+ (?:\S*[,-])?\d/.test(expression.text),
  },
  {
    code: 'cron_step_too_long',
    detail:
      'cron has a step that is longer than its field, so it names only the first value. For such a period use everySeconds.',
    appliesTo: ({ expression }) => expression.reading.hasLongStep,
  },
  {
    code: 'zone_without_summer_time',
    detail:
      'timezone is a fixed offset, and has no summer time. To follow the clocks of a place, give its zone, such as America/New_York or America/Denver.',
    appliesTo: ({ timezone }) => /^[EM]ST$/i.test(timezone),
  },
  {
    code: 'zone_sign_reversed',
    detail:
      'timezone has the sign that POSIX uses: Etc/GMT+5 is five hours behind UTC. It has no summer time either. Give the zone of a place to be sure.',
    appliesTo: ({ timezone }) => /^Etc\/GMT[+-][1-9]/i.test(timezone),
  },
];

export function doubtsAbout(subject: Subject): Doubt[] {
  return RULES.filter((rule) => rule.appliesTo(subject)).map(({ code, detail }) => ({
    code,
    detail,
  }));
}
