import { ProblemError } from '@tocsin/contracts';
import { OperatorError } from '@tocsin/system';
import type { TimeOptions } from '../terminal/times';

export interface ReadOptions extends TimeOptions {
  readonly ignoreColumn?: readonly string[];
}

/** A trigger as a file has it. Nothing but its time has been checked. */
export interface Draft {
  readonly fields: Record<string, unknown>;
  /** JSON text. */
  readonly payload: string | undefined;
}

export interface Fault {
  readonly line: number;
  readonly error: string;
}

export type Row = ({ readonly line: number } & Draft) | Fault;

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
