import { nearName } from './near-name';
import { type ProblemError, refusal } from './problem';

export type FieldPath = readonly PropertyKey[];

const MAX_SHOWN_LENGTH = 64;

/** Names come from the request, so each is cut where it stops looking like a name. */
function shown(name: string): string {
  const start = /^[^\p{C}:=]*/u.exec(name.slice(0, MAX_SHOWN_LENGTH))?.[0] ?? '';
  if (name === '') return '""';
  return start === name ? name : `${start}…`;
}

/** Spells a path as `retry.backoffSeconds[2]`. */
export function fieldName(path: FieldPath): string {
  return path
    .map((step, index) =>
      typeof step === 'number' ? `[${step}]` : `${index === 0 ? '' : '.'}${shown(String(step))}`,
    )
    .join('');
}

export function unknownField(path: FieldPath, known: readonly string[]): ProblemError {
  const field = fieldName(path);
  const meant = nearName(shown(String(path.at(-1))), known);
  const fix = meant === undefined ? 'Leave it out.' : `The nearest known name is ${meant}.`;
  return refusal('unknown_field', `${field} is not known here. ${fix}`, field);
}

export function duplicateField(path: FieldPath): ProblemError {
  const field = fieldName(path);
  return refusal('duplicate_field', `${field} is given more than once. Give it once.`, field);
}

export function unsupportedField(field: string): ProblemError {
  const detail = `${field} is not supported by this version of Tocsin. Leave it out.`;
  return refusal('unsupported_field', detail, field);
}
