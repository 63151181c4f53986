import { IDEMPOTENCY_KEY_HEADER } from '../idempotency-key';
import { MAX_BATCH_TRIGGERS, MAX_BODY_BYTES, MAX_IDEMPOTENCY_KEY_LENGTH } from '../limits';
import { referenceTo } from './components';
import type { Operation, Parameter, Paths } from './openapi.types';
import {
  answer,
  body,
  bodyProblems,
  caller,
  callerProblems,
  pathParameter,
  problem,
  problemWithRetry,
  text,
} from './parts';

const id = pathParameter('id', 'The `triggerId` that registering gave.');

const idempotencyKey: Parameter = {
  name: IDEMPOTENCY_KEY_HEADER,
  in: 'header',
  description: `Makes the request safe to repeat. Up to ${MAX_IDEMPOTENCY_KEY_LENGTH} characters, with or without quotes.`,
  schema: text,
};

const noSuchTrigger = problem('The caller has no trigger with this id, or does not exist.');
const tooFast = problemWithRetry(
  'The caller is past its `registersPerSecond`. Nothing was stored.',
);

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
    403: problem('The caller may not call this URL, or `caller` names someone else.'),
    429: tooFast,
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
    429: tooFast,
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

export const TRIGGER_PATHS: Paths = {
  '/v1/triggers': { post: registerTrigger },
  '/v1/triggers/batch': { post: registerBatch },
  '/v1/triggers/{id}': { get: getTrigger, delete: cancelTrigger },
};
