import { referenceTo } from './components';
import type { Operation, Paths } from './openapi.types';
import {
  answer,
  body,
  bodyProblems,
  caller,
  callerProblems,
  pathParameter,
  problem,
} from './parts';

const name = pathParameter('name', "The name that the caller's triggers give as `queue`.");

const writeResponses = {
  200: answer('The settings that are now in force.', referenceTo('Queue')),
  409: problem('The caller has as many configured queues as it may.'),
  429: problem('The caller is changing its queues too often.'),
  ...callerProblems,
  ...bodyProblems,
};

const listQueues: Operation = {
  operationId: 'listQueues',
  summary: 'List queues',
  description: "The caller's queues that have settings, by name.",
  parameters: [caller],
  responses: { 200: answer('The queues.', referenceTo('QueueList')), ...callerProblems },
};

const getQueue: Operation = {
  operationId: 'getQueue',
  summary: 'Read a queue',
  description: 'A queue need not be created: until it is configured it has no limits.',
  parameters: [name, caller],
  responses: { 200: answer('The queue.', referenceTo('Queue')), ...callerProblems },
};

const putQueue: Operation = {
  operationId: 'putQueue',
  summary: "Replace a queue's settings",
  description: 'A limit that is left out is removed, and the queue runs unless `paused` is true.',
  parameters: [name, caller],
  requestBody: body('QueueRequest', { ratePerSecond: 50, concurrency: 10 }),
  responses: writeResponses,
};

const patchQueue: Operation = {
  operationId: 'patchQueue',
  summary: "Change some of a queue's settings",
  description: 'A field that is left out stays as it is. Here `null` removes a limit.',
  parameters: [name, caller],
  requestBody: body('QueueRequest', { paused: true }),
  responses: writeResponses,
};

export const QUEUE_PATHS: Paths = {
  '/v1/queues': { get: listQueues },
  '/v1/queues/{name}': { get: getQueue, put: putQueue, patch: patchQueue },
};
