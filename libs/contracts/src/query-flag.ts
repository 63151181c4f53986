import { refusal } from './problem';

/** Reads a query parameter. Python's and .NET's clients spell a boolean with a capital. */
export function parseQueryFlag(name: string, value: unknown): boolean {
  if (value === undefined) return false;
  const word = typeof value === 'string' ? value.toLowerCase() : undefined;
  if (word === 'true' || word === 'false') return word === 'true';
  throw refusal('invalid_field', `${name} must be given once, as true or false.`, name);
}
