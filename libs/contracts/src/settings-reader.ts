import type { z } from 'zod';
import { nameSchema } from './field.schemas';
import { readBody, readFields } from './json/body-reader';
import { refusal } from './problem';
import { validate, validateValue } from './validation';

/** Stands in for a body that may be left out. */
export const NO_FIELDS = Buffer.from('{}');

/** Reads a body that has no payload as strictly as a trigger is read. */
export function parseSettings<Schema extends z.ZodObject>(
  schema: Schema,
  body: Buffer | undefined,
  maxBytes?: number,
): z.output<Schema> {
  return validate(
    schema,
    readBody(body, (scanner) => readFields(scanner, maxBytes)),
  );
}

/** For the name of a queue or a caller in a path. */
export function parseName(name: string, field: string): string {
  return validateValue(nameSchema, name, field);
}

/** A read shows the name, and its answer can be sent back. That must not look like a rename. */
export function expectSameName(inBody: unknown, inPath: string, field: string): void {
  if ((inBody ?? inPath) === inPath) return;
  const detail = `${field} differs from the one in the path, and cannot be changed. Leave it out.`;
  throw refusal('conflicting_fields', detail, field);
}
