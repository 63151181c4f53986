import { PROBLEM_CONTENT_TYPE } from '../problem';
import { referenceTo, type SchemaName } from './components';
import type { ApiResponse, JsonSchema, Operation, Parameter } from './openapi.types';

/* What the operations have in common. */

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

export const caller: Parameter = {
  name: 'caller',
  in: 'query',
  description: 'With the admin key: the caller to act as.',
  schema: text,
};

export function pathParameter(name: string, description: string): Parameter {
  return { name, in: 'path', required: true, description, schema: text };
}

export const triggerId = pathParameter('id', 'The `triggerId` that registering gave.');

export function problemWithRetry(description: string): ApiResponse {
  return {
    ...problem(description),
    headers: { 'Retry-After': { description: 'Seconds to wait.', schema: { type: 'integer' } } },
  };
}

export const commonProblems = {
  400: problem('The request is not valid.'),
  401: problem('The key or token is missing or not valid.'),
  503: problemWithRetry(
    "The cluster, or the token's issuer, did not answer in time. A write may still take effect.",
  ),
};

export const callerProblems = {
  ...commonProblems,
  403: problem('`caller` names someone else, and the key is not the admin key.'),
  404: problem('`caller` names no known caller.'),
};

export const bodyProblems = {
  408: problem('The body arrived too slowly.'),
  413: problem('The request is over a limit on size.'),
  415: problem('The body is compressed, or in UTF-16 or UTF-32.'),
};

export const targetRefused = problem(
  'The caller may not use this URL or topic, or `caller` names someone else.',
);

export const tooFast = problemWithRetry(
  'The caller is past its `registersPerSecond`. Nothing was stored.',
);
