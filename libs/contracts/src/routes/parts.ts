import { IDEMPOTENCY_KEY_HEADER } from '../idempotency-key';
import { MAX_IDEMPOTENCY_KEY_LENGTH } from '../limits';
import { referenceTo, type SchemaName } from '../openapi/components';
import type { ApiResponse, JsonSchema, Operation, Parameter } from '../openapi/openapi.types';
import { PROBLEM_CONTENT_TYPE } from '../problem';

/* What the routes have in common. */

export const text: JsonSchema = { type: 'string' };

export function answer(
  description: string,
  schema: JsonSchema,
  type = 'application/json',
): ApiResponse {
  return { description, content: { [type]: { schema } } };
}

export function problem(description: string): ApiResponse {
  return answer(description, referenceTo('Problem'), PROBLEM_CONTENT_TYPE);
}

export function body(
  name: SchemaName,
  example: unknown,
  required = true,
): Operation['requestBody'] {
  return {
    required,
    content: { 'application/json': { schema: referenceTo(name), example } },
  };
}

export function pathParameter(name: string, description: string): Parameter {
  return { name, in: 'path', required: true, description, schema: text };
}

export const triggerId = pathParameter('id', 'The `triggerId` that registering gave.');

export const idempotencyKey: Parameter = {
  name: IDEMPOTENCY_KEY_HEADER,
  in: 'header',
  description: `Makes the request safe to repeat. Up to ${MAX_IDEMPOTENCY_KEY_LENGTH} characters, with or without quotes.`,
  schema: text,
};

export function problemWithRetry(description: string): ApiResponse {
  return {
    ...problem(description),
    headers: { 'Retry-After': { description: 'Seconds to wait.', schema: { type: 'integer' } } },
  };
}

export const targetRefused = problem(
  'The caller may not use this URL or topic, or `caller` names someone else.',
);

export const tooFast = problemWithRetry(
  'The caller is past its `registersPerSecond`, or sends more than the cluster can take. Nothing was stored.',
);

export const upgradeNeeded = problem(
  'The request needs a newer stored format than the cluster writes.',
);
