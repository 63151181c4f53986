import { queueListQuerySchema } from '../audit/filter.schemas';
import { referenceTo } from '../openapi/components';
import { answer, body, pathParameter, problem, upgradeNeeded } from './parts';
import type { Route } from './route';

const name = pathParameter('name', "The name that the caller's triggers give as `queue`.");

const writeResponses = {
  200: answer('The settings that are now in force.', referenceTo('Queue')),
  409: problem('The caller has as many configured queues as it may.'),
  429: problem('The caller is changing its queues too often.'),
};

export const QUEUE_ROUTES = {
  listQueues: {
    method: 'GET',
    path: '/v1/queues',
    access: 'caller',
    summary: 'List queues',
    description: "The caller's queues that have settings, by name.",
    query: queueListQuerySchema,
    responses: { 200: answer('The queues.', referenceTo('QueueList')), 409: upgradeNeeded },
  },

  getQueue: {
    method: 'GET',
    path: '/v1/queues/{name}',
    access: 'caller',
    summary: 'Read a queue',
    description: 'A queue need not be created: until it is configured it has no limits.',
    parameters: [name],
    responses: { 200: answer('The queue.', referenceTo('Queue')) },
  },

  putQueue: {
    method: 'PUT',
    path: '/v1/queues/{name}',
    access: 'caller',
    summary: "Replace a queue's settings",
    description: 'A limit that is left out is removed, and the queue runs unless `paused` is true.',
    parameters: [name],
    body: body('QueueRequest', { ratePerSecond: 50, concurrency: 10 }),
    responses: writeResponses,
  },

  patchQueue: {
    method: 'PATCH',
    path: '/v1/queues/{name}',
    access: 'caller',
    summary: "Change some of a queue's settings",
    description: 'A field that is left out stays as it is. Here `null` removes a limit.',
    parameters: [name],
    body: body('QueueRequest', { paused: true }),
    responses: writeResponses,
  },
} satisfies Record<string, Route>;
