import { isDeepStrictEqual } from 'node:util';
import type { Warning } from '@tocsin/client';
import { OperatorError } from '@tocsin/system';
import { doubtsAboutCell, doubtsAboutColumn } from './cell-warnings';
import type { CellOptions } from './cells';
import { bare, type Column, columnOf, fieldNear, namesATarget, namesATime } from './column-names';
import { type Draft, type Reading, type ReadOptions, unlessRefused } from './row';

type Options = ReadOptions & CellOptions;

/** How databases export a missing value. */
const NULLS = ['NULL', '\\N'];
/** The fields whose text may start with any character. */
const FREE_TEXT =
  /^(key|tags|idempotencyKey|payloadText|kafka\.key|sqs\.groupId|(payload|headers)\..+)$/;

/** What a CSV file's header says that each cell is. */
export class Columns {
  private readonly columns: readonly (Column | 'ignored' | undefined)[];
  private readonly targetIndexes: readonly number[];
  private readonly timeIndexes: readonly number[];

  constructor(
    private readonly names: readonly string[],
    private readonly options: Options,
  ) {
    const ignored = (options.ignoreColumn ?? []).map(bare);
    const columns = names.map((name, index) => {
      if (ignored.includes(bare(name))) return 'ignored';
      if (name === '') return ignored.includes(String(index + 1)) ? 'ignored' : undefined;
      const column = columnOf(name);
      if (!column) throw unknownColumn(name, names);
      return column;
    });
    const paths = columns.flatMap((each) => (typeof each === 'object' ? each.path.join('.') : []));
    for (const [index, path] of paths.entries()) {
      const clashes = (other: string, at: number): boolean =>
        at !== index && `${other}.`.startsWith(`${path}.`);
      if (paths.some(clashes)) throw new OperatorError(`More than one column gives ${path}.`);
    }
    this.columns = columns;
    this.targetIndexes = names.flatMap((name, index) => (namesATarget(name) ? index : []));
    this.timeIndexes = names.flatMap((name, index) => (namesATime(name) ? index : []));
  }

  get startsWithFreeText(): boolean {
    const [first] = this.columns;
    return typeof first !== 'object' || FREE_TEXT.test(first.path.join('.'));
  }

  /** Whether there is something where a target goes, and a digit where a time does. */
  mayBeRow(cells: readonly string[]): boolean {
    const has = (indexes: readonly number[], pattern: RegExp): boolean =>
      indexes.some((index) => pattern.test(cells[index] ?? ''));
    return has(this.targetIndexes, /\S/) && has(this.timeIndexes, /\d/);
  }

  read(cells: readonly string[]): Reading {
    const warnings: Warning[] = [];
    const draft = this.draftOf(cells, this.options, warnings);
    const mayDiffer = (cell: string): boolean =>
      /^\s*\{/.test(cell) || this.isNull(cell, this.options);
    const former = cells.some(mayDiffer)
      ? unlessRefused(() => this.draftOf(cells, { ...this.options, ...AS_FIRST_RELEASE }, []))
      : undefined;
    return { ...draft, warnings, former: isDeepStrictEqual(former, draft) ? undefined : former };
  }

  private draftOf(cells: readonly string[], options: Options, warnings: Warning[]): Draft {
    const values: Record<string, unknown> = {};
    for (const [index, written] of cells.entries()) {
      const column = this.columns[index];
      if (column === 'ignored') continue;
      // A text payload is sent exactly, so the white space around it counts.
      const cell = column?.path[0] === 'payloadText' ? written : written.trim();
      if (cell === '' || this.isNull(cell, options)) continue;
      if (!column) throw this.noHeading(index);
      const [field, member] = column.path;
      const name = this.names[index] ?? '';
      const value = valueOf(name, column, cell, options);
      values[field] = member ? { ...(values[field] as object), [member]: value } : value;
      warnings.push(
        ...doubtsAboutColumn(name, column),
        ...doubtsAboutCell(name, column, cell, options),
      );
    }
    const { payload, ...fields } = values;
    const isText = payload === undefined || typeof payload === 'string';
    return { fields, payload: isText ? payload : JSON.stringify(payload) };
  }

  private isNull(cell: string, options: Options): boolean {
    return options.null?.includes(cell.trim()) ?? false;
  }

  private noHeading(index: number): OperatorError {
    const isAmongColumns = this.names.slice(index).some((name) => name !== '');
    const advice = isAmongColumns
      ? `Give its column one, or leave that out with --ignore-column ${index + 1}.`
      : 'Give its column one. Or if the cell before it holds the separator, put that cell in quotes.';
    return new OperatorError(`Cell ${index + 1} has no heading. ${advice}`);
  }
}

/** Release 0.1.0 took the words for a missing value as text, and the braces of a list too. */
const AS_FIRST_RELEASE = { null: [], keepNulls: true, keepsBraces: true } as const;

function valueOf(name: string, { read }: Column, cell: string, options: Options): unknown {
  if (NULLS.includes(cell) && !options.keepNulls) {
    throw new OperatorError(
      `${name}: ${cell} may be text, or a missing value. Give --null '${cell}' to read it as empty, or --keep-nulls if it is text.`,
    );
  }
  try {
    return read(cell, options);
  } catch (error) {
    if (!(error instanceof OperatorError)) throw error;
    throw new OperatorError(`${name}: ${error.message}`);
  }
}

function unknownColumn(name: string, names: readonly string[]): OperatorError {
  const near = fieldNear(name);
  const hasWholePayload = names.some((other) => /^payload(text|base64)?$/.test(bare(other)));
  const advice = [
    `The column ${JSON.stringify(name)} is not known.`,
    near && `The nearest is ${near}.`,
    !names.some(namesATime) && 'The time goes in a column named fireAt or delaySeconds.',
    !hasWholePayload && `To send it in the payload, call it payload.${name}.`,
    `To leave it out, give --ignore-column ${JSON.stringify(name)}.`,
  ];
  return new OperatorError(advice.filter(Boolean).join(' '));
}
