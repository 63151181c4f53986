import {
  ConflictError,
  ConnectionError,
  NotFoundError,
  RateLimitedError,
  UnavailableError,
  UndecidedError,
} from '@tocsin/client';
import { OperatorError } from '@tocsin/system';

export const EXIT = { failed: 1, usage: 2, notFound: 3, conflict: 4, tryAgain: 5 } as const;

export const EXIT_CODE_HELP = `
Exit codes: 0 done, 1 failed or refused, 2 wrong usage, 3 not found, 4 too late or in conflict,
5 no answer yet (a write may still take effect).`;

const PASSING = [ConnectionError, RateLimitedError, UnavailableError, UndecidedError];

/** Arguments that do not go together, or one that is missing. */
export class UsageError extends OperatorError {}

export function exitCodeOf(error: unknown): number {
  if (error instanceof UsageError) return EXIT.usage;
  if (error instanceof NotFoundError) return EXIT.notFound;
  if (error instanceof ConflictError) return EXIT.conflict;
  return PASSING.some((kind) => error instanceof kind) ? EXIT.tryAgain : EXIT.failed;
}
