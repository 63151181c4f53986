import { MAX_BACKFILL_RUNS } from '@tocsin/domain';
import { problemOf } from './problem';

export const SCHEDULE_NOT_FOUND = problemOf(
  'schedule_not_found',
  'This caller has no schedule with this name. Check its spelling and, in a path, its percent-encoding.',
  'name',
);

export const BACKFILL_TOO_LARGE = problemOf(
  'backfill_too_large',
  `More than ${MAX_BACKFILL_RUNS} slots lie between from and to, so none was run. Split the range.`,
  'from',
);
