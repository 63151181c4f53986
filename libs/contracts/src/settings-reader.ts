import { z } from 'zod';
import { fieldName, type FieldPath, unknownField } from './field-names';
import { nameSchema } from './field.schemas';
import { readBody, readFields } from './json/body-reader';
import { refusal } from './problem';

/** Reads a body that has no payload as strictly as a trigger is read. */
export function parseSettings<Schema extends z.ZodObject>(
  schema: Schema,
  body: Buffer | undefined,
): z.output<Schema> {
  const result = schema.safeParse(readBody(body, readFields));
  if (result.success) return result.data;
  const { issues } = result.error;
  const unknown = issues.find((issue) => issue.code === 'unrecognized_keys');
  if (unknown !== undefined) {
    throw unknownField([...unknown.path, unknown.keys[0] ?? ''], namesAt(schema, unknown.path));
  }
  const { path = [], message = 'is not valid.' } = issues[0] ?? {};
  const field = fieldName(path);
  throw refusal('invalid_field', `${field} ${message}`, field);
}

function namesAt(schema: unknown, path: FieldPath): string[] {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) {
    return namesAt(schema.unwrap(), path);
  }
  if (!(schema instanceof z.ZodObject)) return [];
  const [step, ...rest] = path;
  return step === undefined ? Object.keys(schema.shape) : namesAt(schema.shape[String(step)], rest);
}

/** For the name of a queue or a caller in a path. */
export function parseName(name: string, field: string): string {
  const message = nameSchema.safeParse(name).error?.issues[0]?.message;
  if (message === undefined) return name;
  throw refusal('invalid_field', `${field} ${message}`, field);
}

/** A read shows the name, and its answer can be sent back. That must not look like a rename. */
export function expectSameName(
  inBody: string | null | undefined,
  inPath: string,
  field: string,
): void {
  if ((inBody ?? inPath) === inPath) return;
  const detail = `${field} differs from the one in the path, and cannot be changed. Leave it out.`;
  throw refusal('conflicting_fields', detail, field);
}
