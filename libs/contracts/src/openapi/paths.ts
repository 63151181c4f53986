import { IDEMPOTENCY_KEY_HEADER } from '../idempotency-key';
import { MAX_BATCH_TRIGGERS, MAX_BODY_BYTES, MAX_IDEMPOTENCY_KEY_LENGTH } from '../limits';
import { PROBLEM_CONTENT_TYPE } from '../problem';
import { referenceTo, type SchemaName } from './components';
import type { ApiResponse, JsonSchema, Operation, Parameter, Paths } from './openapi.types';

const text: JsonSchema = { type: 'string' };

function answer(description: string, schema: JsonSchema, type = 'application/json'): ApiResponse {
  return { description, content: { [type]: { schema } } };
}

function problem(description: string): ApiResponse {
  return answer(description, referenceTo('Problem'), PROBLEM_CONTENT_TYPE);
}

function body(name: SchemaName, example: unknown): Operation['requestBody'] {
  return {
    required: true,
    content: { 'application/json': { schema: referenceTo(name), example } },
  };
}

const caller: Parameter = {
  name: 'caller',
  in: 'query',
  description: 'With the admin key: the caller to act as.',
  schema: text,
};

const id: Parameter = {
  name: 'id',
  in: 'path',
  required: true,
  description: 'The `triggerId` that registering gave.',
  schema: text,
};

const idempotencyKey: Parameter = {
  name: IDEMPOTENCY_KEY_HEADER,
  in: 'header',
  description: `Makes the request safe to repeat. Up to ${MAX_IDEMPOTENCY_KEY_LENGTH} characters, with or without quotes.`,
  schema: text,
};

const unauthorized = problem('The key is missing or not known.');
const noSuchTrigger = problem('The caller has no trigger with this id, or does not exist.');

const callerProblems = {
  400: problem('The request is not valid.'),
  401: unauthorized,
  403: problem('`caller` names someone else, and the key is not the admin key.'),
  404: problem('`caller` names no known caller.'),
  503: {
    ...problem('The cluster did not answer in time. A write may still take effect.'),
    headers: { 'Retry-After': { description: 'Seconds to wait.', schema: { type: 'integer' } } },
  },
};

const bodyProblems = {
  408: problem('The body arrived too slowly.'),
  413: problem('The request is over a limit on size.'),
  415: problem('The body is compressed, or in UTF-16 or UTF-32.'),
};

const example = {
  callbackUrl: 'https://billing.example/trials/end',
  delaySeconds: 3600,
  payload: { accountId: 42 },
};

const registerTrigger: Operation = {
  operationId: 'registerTrigger',
  summary: 'Register a trigger',
  description: 'The answer comes once the trigger is durable in the log.',
  parameters: [idempotencyKey, caller],
  requestBody: body('TriggerRequest', example),
  responses: {
    200: {
      ...answer('A repeat of an earlier request, with its answer.', referenceTo('Registered')),
      headers: { 'Idempotent-Replayed': { description: 'Always `true`.', schema: text } },
    },
    201: answer('Registered.', referenceTo('Registered')),
    202: answer('In the log, with its key not yet checked.', referenceTo('UndecidedRegister')),
    422: problem('The idempotency key was first used with a different request.'),
    ...callerProblems,
    ...bodyProblems,
  },
};

const registerBatch: Operation = {
  operationId: 'registerBatch',
  summary: 'Register many triggers',
  description: `Takes up to ${MAX_BATCH_TRIGGERS} triggers in ${MAX_BODY_BYTES} bytes. A bad item does not affect the others.`,
  parameters: [caller],
  requestBody: body('BatchRequest', { triggers: [{ ...example, idempotencyKey: 'trial-42' }] }),
  responses: {
    200: answer('The result of each item.', referenceTo('BatchResponse')),
    ...callerProblems,
    ...bodyProblems,
  },
};

const getTrigger: Operation = {
  operationId: 'getTrigger',
  summary: 'Read a trigger',
  description: 'Reflects every write that was answered before this call.',
  parameters: [id, caller],
  responses: {
    200: answer('The trigger.', {
      anyOf: [referenceTo('Trigger'), referenceTo('RejectedTrigger')],
    }),
    ...callerProblems,
    404: noSuchTrigger,
  },
};

const cancelTrigger: Operation = {
  operationId: 'cancelTrigger',
  summary: 'Cancel a trigger',
  description: 'Safe to repeat. It also works between retries and after the last one has failed.',
  parameters: [id, caller],
  responses: {
    200: answer('Cancelled for good.', referenceTo('Cancelled')),
    202: answer('In the log, but an attempt may still arrive.', referenceTo('CancelAccepted')),
    409: problem('The trigger was delivered or rejected.'),
    ...callerProblems,
    404: noSuchTrigger,
  },
};

const getCluster: Operation = {
  operationId: 'getCluster',
  summary: 'See who owns each partition',
  description: 'Needs the admin key.',
  responses: {
    200: answer('The partitions.', referenceTo('Cluster')),
    401: unauthorized,
    403: problem('The key is not the admin key.'),
  },
};

const getOpenApi: Operation = {
  operationId: 'getOpenApi',
  summary: 'Get the OpenAPI document',
  description: 'Needs no key.',
  security: [],
  responses: { 200: answer('OpenAPI 3.1.', { type: 'object' }) },
};

const getDocs: Operation = {
  operationId: 'getDocs',
  summary: 'Read the reference',
  description: 'Needs no key.',
  security: [],
  responses: { 200: answer('The OpenAPI document as a web page.', text, 'text/html') },
};

export const PATHS: Paths = {
  '/v1/triggers': { post: registerTrigger },
  '/v1/triggers/batch': { post: registerBatch },
  '/v1/triggers/{id}': { get: getTrigger, delete: cancelTrigger },
  '/v1/admin/cluster': { get: getCluster },
  '/openapi.json': { get: getOpenApi },
  '/docs': { get: getDocs },
};
