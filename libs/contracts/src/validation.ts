import type { z } from 'zod';
import { fieldName, unknownField, unsupportedField } from './field-names';
import type { Fields } from './json/body-reader';
import { type ProblemError, refusal } from './problem';
import {
  type batchItemSchema,
  retrySchema,
  type TriggerFields,
  type triggerRequestSchema,
  UNSUPPORTED_FIELDS,
} from './request.schemas';

export type TriggerSchema = typeof triggerRequestSchema | typeof batchItemSchema;

export function validateFields(schema: TriggerSchema, fields: Fields): TriggerFields {
  for (const name of UNSUPPORTED_FIELDS) {
    if (fields[name] === null) Reflect.deleteProperty(fields, name);
    else if (fields[name] !== undefined) throw unsupportedField(name);
  }
  const result = schema.safeParse(fields);
  if (result.success) return result.data;
  throw refusalOf(result.error.issues, schema, fields);
}

function refusalOf(
  issues: readonly z.core.$ZodIssue[],
  schema: TriggerSchema,
  fields: Fields,
): ProblemError {
  // A misspelt name comes first, because it is often why another field seems to be missing.
  const unknown = issues.find((issue) => issue.code === 'unrecognized_keys');
  if (unknown !== undefined) {
    const name = unknown.keys[0] ?? '';
    const isNested = unknown.path.length > 0;
    if (!isNested && name === 'idempotencyKey') {
      const detail = 'idempotencyKey is for the items of a batch. Use the Idempotency-Key header.';
      return refusal('unknown_field', detail, name);
    }
    const { shape } = isNested ? retrySchema : schema;
    return unknownField([...unknown.path, name], Object.keys(shape));
  }
  if (fields.callbackUrl === undefined || fields.callbackUrl === null) {
    const detail = 'callbackUrl is required. Give the http or https URL to call.';
    return refusal('missing_field', detail, 'callbackUrl');
  }
  const { path = [], message = 'is not valid.' } = issues[0] ?? {};
  const field = fieldName(path);
  return refusal('invalid_field', `${field} ${message}`, field);
}
