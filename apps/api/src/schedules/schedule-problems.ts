import {
  DECISION_FAILED,
  type Problem,
  ProblemError,
  problemOf,
  SCHEDULE_NOT_FOUND,
  TOO_MANY_JOBS,
  type Undecided,
} from '@tocsin/contracts';
import { CHANGE_UNAVAILABLE } from '../triggers/trigger-problems';

export function runsUnavailable(idempotencyKey: string | null): Problem {
  const advice =
    idempotencyKey === null
      ? 'If you repeat it, its runs may be made twice.'
      : 'Repeat it with the same Idempotency-Key.';
  return problemOf(
    'unavailable',
    `The log did not confirm the request in time, though it may still take effect. ${advice}`,
  );
}

export const SCHEDULES_UNAVAILABLE = problemOf(
  'unavailable',
  'A process that holds schedules did not answer in time. Try again.',
);

/** Deals with the outcomes that any call on an existing schedule can have. */
export function undecidedOrThrow(
  outcome: { readonly type: string } | undefined,
  unavailable = CHANGE_UNAVAILABLE,
): Undecided {
  switch (outcome?.type) {
    case 'Undecided':
      return { outcome: 'undecided' };
    case 'ScheduleNotFound':
      throw new ProblemError(SCHEDULE_NOT_FOUND);
    case 'TooManyJobs':
      throw new ProblemError(TOO_MANY_JOBS);
    case 'Failed':
      throw new ProblemError(DECISION_FAILED);
    case 'Unavailable':
      throw new ProblemError(unavailable);
    default:
      throw new Error(`Expected an outcome of this call, but found ${outcome?.type ?? 'none'}`);
  }
}
