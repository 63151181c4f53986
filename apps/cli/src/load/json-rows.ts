import { JsonScanner, ProblemError, readTrigger } from '@tocsin/contracts';
import { OperatorError } from '@tocsin/system';
import { instantOf } from '../terminal/times';
import { atLine, type Draft, LINE_BREAK, type ReadOptions, type Row, type Rows } from './row';

/** A comment, a fence copied from Markdown, or a blank line. */
export const NOT_A_ROW = /^\s*(#|\/\/|```|$)/;

interface Item {
  readonly line: number;
  readonly json: string;
}

/** Each line stands alone, so one that is not JSON spoils no other. */
export function ndjsonRows(text: string, options: ReadOptions): Rows {
  const items = text.split(LINE_BREAK).map((json, index) => ({ line: index + 1, json }));
  return rowsOf(
    items.filter(({ json }) => !NOT_A_ROW.test(json)),
    options,
  );
}

/** Arrays of triggers, batches' bodies or single triggers, one after another and in any layout. */
export function jsonRows(text: string, options: ReadOptions): Rows {
  // No line of JSON can start as a comment does.
  const lines = text.split(LINE_BREAK).map((line) => (NOT_A_ROW.test(line) ? '' : line));
  try {
    return rowsOf(itemsIn(Buffer.from(lines.join('\n').trimEnd())), options);
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    throw new OperatorError(`${error.message.replace('The body', 'The file')} Nothing was loaded.`);
  }
}

function itemsIn(bytes: Buffer): Item[] {
  const scanner = new JsonScanner(bytes);
  const items: Item[] = [];
  let [line, counted] = [1, 0];
  const take = (): void => {
    const start = scanner.offset;
    scanner.skipValue();
    line += bytes.toString('latin1', counted, start).split('\n').length - 1;
    counted = start;
    items.push({ line, json: bytes.toString('utf8', start, scanner.offset) });
  };
  while (scanner.offset < bytes.length) {
    if (scanner.nextKind() === 'array') scanner.eachElement(take);
    else if (isAtBatch(scanner)) scanner.eachMember(() => scanner.eachElement(take));
    else take();
  }
  return items;
}

/** Whether the next value is `{"triggers": [...]}`. */
function isAtBatch({ bytes, offset }: JsonScanner): boolean {
  const ahead = new JsonScanner(bytes, offset);
  if (ahead.nextKind() !== 'object') return false;
  const members: string[] = [];
  ahead.eachMember((name) => {
    members.push(`${name} ${ahead.nextKind()}`);
    ahead.skipValue();
  });
  return members.join() === 'triggers array';
}

function rowsOf(items: readonly Item[], options: ReadOptions): Rows {
  function* rows(): Generator<Row> {
    for (const { line, json } of items) yield atLine(line, () => draftOf(json, options));
  }
  return { rows: rows(), count: items.length };
}

function draftOf(json: string, options: ReadOptions): Draft {
  const { fields, payload } = readTrigger(Buffer.from(json));
  if (typeof fields.fireAt === 'string') fields.fireAt = instantOf(fields.fireAt, options);
  return { fields, payload: payload?.toString() };
}
