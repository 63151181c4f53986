import type { Warning } from '@tocsin/client';
import { ProblemError } from '@tocsin/contracts';
import { OperatorError } from '@tocsin/system';
import type { TimeOptions } from '../terminal/times';

export interface ReadOptions extends TimeOptions {
  readonly ignoreColumn?: readonly string[];
  /** The words that stand for an empty cell. */
  readonly null?: readonly string[];
  /** Whether other such words are text. */
  readonly keepNulls?: true;
}

/** A trigger as a file has it. Nothing but its time has been checked. */
export interface Draft {
  readonly fields: Record<string, unknown>;
  /** JSON text. */
  readonly payload: string | undefined;
}

/** What a row was taken to say. */
export interface Reading extends Draft {
  readonly warnings?: readonly Warning[];
  /** What release 0.1.0 took it to say, if that is something else. */
  readonly former?: Draft | undefined;
}

export interface Fault {
  readonly line: number;
  readonly error: string;
}

export type Row = ({ readonly line: number } & Reading) | Fault;

export interface Rows {
  /** Read as they are asked for. */
  readonly rows: Iterable<Row>;
  readonly count: number;
}

export const LINE_BREAK = /\r\n|\r|\n/;

/** Makes a refusal a value, so that one row can fail without the others. */
export function atLine<Result>(
  line: number,
  read: () => Result,
): ({ line: number } & Result) | Fault {
  try {
    return { line, ...read() };
  } catch (error) {
    if (!(error instanceof OperatorError || error instanceof ProblemError)) throw error;
    return { line, error: error.message };
  }
}

/** Undefined in place of a refusal. */
export function unlessRefused<Result>(read: () => Result): Result | undefined {
  const outcome = atLine(0, () => ({ result: read() }));
  return 'error' in outcome ? undefined : outcome.result;
}
