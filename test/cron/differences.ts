import { nextRun } from '@tocsin/cron';
import type { Cron } from '../../libs/cron/src/testing/random-cron';

export type Compared = 'kubernetes' | 'quartz' | 'spring';

export interface Case {
  readonly cron: Cron;
  readonly text: string;
  readonly after: number;
  readonly ours: number | null;
}

interface Difference {
  readonly cause: string;
  readonly explains: (each: Case, theirs: number | null) => boolean;
}

/** Whether the library gives a later run, where ours is on a day that such an item of day-of-month names. */
function passesOver(item: RegExp): Difference['explains'] {
  return ({ cron, ours }, theirs) => {
    const dates = cron.date.text.split(',').filter((each) => item.test(each));
    if (ours === null || dates.length === 0 || (theirs ?? Infinity) < ours) return false;
    const midnight = ours - (ours % 86_400_000);
    return nextRun(`0 0 ${dates.join()} * *`, 'UTC', midnight - 1) === midnight;
  };
}

const MISSED_WEEKDAY: Difference = {
  cause: 'it passes over a run on a day that W names',
  explains: passesOver(/W$/),
};

const MISSED_IN_LIST: Difference = {
  cause: 'it passes over a run on a day that L-n names in a list',
  explains: (each, theirs) =>
    each.cron.date.text.includes(',') && passesOver(/^L-\d+$/)(each, theirs),
};

/** docs/cron.md describes each. */
export const KNOWN_DIFFERENCES: Readonly<Record<Compared, readonly Difference[]>> = {
  kubernetes: [],
  quartz: [MISSED_WEEKDAY, MISSED_IN_LIST],
  spring: [MISSED_WEEKDAY],
};
