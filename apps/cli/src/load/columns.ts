import { OperatorError } from '@tocsin/system';
import { closest } from 'fastest-levenshtein';
import { instantOf } from '../terminal/times';
import { type CellOptions, flag, jsonText, list, number, numbers, object } from './cells';
import type { Draft, ReadOptions } from './row';

type Options = ReadOptions & CellOptions;
type Reader = (cell: string, options: Options) => unknown;

interface Column {
  readonly path: readonly [string] | readonly [string, string];
  readonly read: Reader;
}

const text: Reader = (cell) => cell;

const READERS: Readonly<Record<string, Reader>> = {
  callbackUrl: text,
  'kafka.topic': text,
  'kafka.key': text,
  'kafka.keyBase64': text,
  'kafka.partition': number,
  'kafka.partitioner': (cell) => cell.toLowerCase(),
  'kafka.headers': object,
  'sqs.queueUrl': text,
  'sqs.groupId': text,
  'sqs.attributes': object,
  pull: flag,
  credential: text,
  fireAt: instantOf,
  delaySeconds: number,
  payload: jsonText,
  payloadText: text,
  payloadBase64: text,
  method: (cell) => cell.toUpperCase(),
  headers: object,
  bodyFormat: (cell) => cell.toLowerCase(),
  timeoutSeconds: number,
  expiresAfterSeconds: number,
  jitterSeconds: number,
  queue: text,
  priority: number,
  precise: flag,
  key: text,
  tags: list,
  idempotencyKey: text,
  'retry.maxAttempts': number,
  'retry.backoffSeconds': numbers,
  'retry.jitter': number,
};

/** `Fire At`, `fire_at` and `fireAt` are one name. */
const bare = (name: string): string => name.toLowerCase().replace(/[\s"_.-]/g, '');

const FIELD_BY_NAME = new Map([
  ...Object.keys(READERS).map((field) => [bare(field), field] as const),
  ['url', 'callbackUrl'],
  ['topic', 'kafka.topic'],
  ['partition', 'kafka.partition'],
  ['partitioner', 'kafka.partitioner'],
  ['queueurl', 'sqs.queueUrl'],
  ['tag', 'tags'],
  ['maxattempts', 'retry.maxAttempts'],
]);

export const namesATarget = (name: string): boolean =>
  ['callbackUrl', 'kafka.topic', 'sqs.queueUrl', 'pull'].includes(
    FIELD_BY_NAME.get(bare(name)) ?? '',
  );

/** What a CSV file's header says that each cell is. */
export class Columns {
  private readonly columns: readonly (Column | 'ignored' | undefined)[];

  constructor(
    private readonly names: readonly string[],
    private readonly options: Options,
  ) {
    const ignored = (options.ignoreColumn ?? []).map(bare);
    const columns = names.map((name) => {
      if (ignored.includes(bare(name))) return 'ignored';
      return name === '' ? undefined : columnOf(name);
    });
    const paths = columns.flatMap((each) => (typeof each === 'object' ? each.path.join('.') : []));
    for (const [index, path] of paths.entries()) {
      const clashes = (other: string, at: number): boolean =>
        at !== index && `${other}.`.startsWith(`${path}.`);
      if (paths.some(clashes)) throw new OperatorError(`More than one column gives ${path}.`);
    }
    this.columns = columns;
  }

  draftOf(cells: readonly string[]): Draft {
    const values: Record<string, unknown> = {};
    for (const [index, written] of cells.entries()) {
      const column = this.columns[index];
      if (column === 'ignored') continue;
      // A text payload is sent exactly, so the white space around it counts.
      const cell = column?.path[0] === 'payloadText' ? written : written.trim();
      if (cell === '') continue;
      if (!column) {
        throw new OperatorError(
          `Cell ${index + 1} has no heading. A cell that holds the separator needs quotes.`,
        );
      }
      const [field, member] = column.path;
      const value = this.read(column, cell, index);
      values[field] = member ? { ...(values[field] as object), [member]: value } : value;
    }
    const { payload, ...fields } = values;
    const isText = payload === undefined || typeof payload === 'string';
    return { fields, payload: isText ? payload : JSON.stringify(payload) };
  }

  private read({ read }: Column, cell: string, index: number): unknown {
    try {
      return read(cell, this.options);
    } catch (error) {
      if (!(error instanceof OperatorError)) throw error;
      throw new OperatorError(`${this.names[index] ?? ''}: ${error.message}`);
    }
  }
}

function columnOf(name: string): Column {
  const [, group, member] = /^(payload|headers)\.(.+)$/i.exec(name) ?? [];
  if (group && member) return { path: [group.toLowerCase(), member], read: text };

  const field = FIELD_BY_NAME.get(bare(name)) ?? '';
  const read = READERS[field];
  if (read) return { path: field.split('.') as [string], read };
  throw new OperatorError(
    `The column ${JSON.stringify(name)} is not known. The nearest is ` +
      `${closest(name, Object.keys(READERS))}. To send it in the payload, call it ` +
      `payload.${name}; to leave it out, give --ignore-column.`,
  );
}
