import { types } from 'node:util';
import { codeOf, type LogFields } from '@tocsin/system';

/** Nothing should pass a secret to the log. This catches the slip that does. */
const SECRET_NAME = /(?:key|secret|password|authorization|token|cookie)s?$/i;

/** A field with one of these names would hide the line's own. */
const RESERVED_NAMES = new Set(['level', 'time', 'message']);

/** The depth also ends a cycle. */
const MAX_DEPTH = 6;
const MAX_ITEMS = 100;

/** The fields as plain data, with errors spelled out and secrets removed. */
export function loggable(fields: LogFields): Record<string, unknown> {
  return Object.fromEntries(
    plainEntries(fields, 0).map(([name, value]) => [
      RESERVED_NAMES.has(name) ? `_${name}` : name,
      value,
    ]),
  );
}

function plainEntries(fields: object, depth: number): [string, unknown][] {
  return Object.entries(fields)
    .slice(0, MAX_ITEMS)
    .map(([name, value]: [string, unknown]) => [
      name,
      isSecret(name, value) ? '[redacted]' : plain(value, depth + 1),
    ]);
}

/** A number under such a name is a count, as in `keys: 12`. */
function isSecret(name: string, value: unknown): boolean {
  return value !== undefined && typeof value !== 'number' && SECRET_NAME.test(name);
}

function plain(value: unknown, depth: number): unknown {
  if (typeof value === 'bigint') return value.toString();
  if (typeof value !== 'object' || value === null || types.isDate(value)) return value;
  if (ArrayBuffer.isView(value)) return `[${value.byteLength} bytes]`;
  if (depth > MAX_DEPTH) return '[too deep]';
  if (Array.isArray(value) || types.isSet(value)) {
    return [...(value as Iterable<unknown>)]
      .slice(0, MAX_ITEMS)
      .map((item) => plain(item, depth + 1));
  }
  return Object.fromEntries(plainEntries(fieldsOf(value), depth));
}

function fieldsOf(value: object): object {
  if (types.isMap(value)) return Object.fromEntries(value) as object;
  if (!(value instanceof Error || types.isNativeError(value))) return value;
  // An error's other properties are left out: libraries hang whole requests on them.
  const { name, message, cause, stack } = value;
  const errors = 'errors' in value ? value.errors : undefined;
  return { name, message, code: codeOf(value), cause, errors, stack };
}
