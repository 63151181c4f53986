import { isDeepStrictEqual } from 'node:util';
import type { Change } from '@tocsin/contracts';

/** Some changes, and how to make them. It resolves to what it did, if that is not what it planned. */
export interface Step {
  readonly changes: readonly Change[];
  readonly run: () => Promise<readonly Change[] | undefined>;
}

export interface Plan {
  readonly steps: Step[];
  unchanged: number;
}

/** The fields that differ. An object is compared member by member, and a list as a whole. */
export function differences(before: object, after: object, prefix = ''): Change['fields'] {
  const [was, is] = [
    new Map<string, unknown>(Object.entries(before)),
    new Map<string, unknown>(Object.entries(after)),
  ];
  return [...new Set([...was.keys(), ...is.keys()])].flatMap((name) => {
    const [from = null, to = null] = [was.get(name), is.get(name)];
    if (isDeepStrictEqual(from, to)) return [];
    return isObject(from) && isObject(to)
      ? differences(from, to, `${prefix}${name}.`)
      : { field: prefix + name, from, to };
  });
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
