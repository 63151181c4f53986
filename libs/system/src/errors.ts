/** A fault that the operator can put right. Its message says how, and needs no stack trace. */
export class OperatorError extends Error {
  override readonly name: string = 'OperatorError';
}

export function messageOf(error: unknown): string {
  return hasProperty(error, 'message') ? String(error.message) : String(error);
}

/** The `code` of a system or library error, such as `ENOSPC`. */
export function codeOf(error: unknown): string | undefined {
  return hasProperty(error, 'code') && typeof error.code === 'string' ? error.code : undefined;
}

function hasProperty<Name extends string>(
  value: unknown,
  name: Name,
): value is Record<Name, unknown> {
  return typeof value === 'object' && value !== null && name in value;
}
