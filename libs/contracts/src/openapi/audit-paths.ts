import type { z } from 'zod';
import {
  deadLetterListQuerySchema,
  statsQuerySchema,
  triggerListQuerySchema,
} from '../audit/filter.schemas';
import { MAX_REPLAYS_PER_CALL } from '../limits';
import { referenceTo } from './components';
import type { Operation, Parameter, Paths } from './openapi.types';
import {
  answer,
  body,
  bodyProblems,
  caller,
  callerProblems,
  commonProblems,
  problem,
  targetRefused,
  text,
  triggerId,
} from './parts';

const COUNTS = ['limit', 'windowSeconds'];

function parametersOf({ shape }: z.ZodObject<Record<string, z.ZodType>>): Parameter[] {
  const own = Object.entries(shape).map(([name, { description = '' }]): Parameter => ({
    name,
    in: 'query',
    description,
    schema: COUNTS.includes(name) ? { type: 'integer', minimum: 1 } : text,
  }));
  return [...own, caller];
}

const noSuchTrigger = problem('The caller has no trigger with this id, or does not exist.');

export const listTriggers: Operation = {
  operationId: 'listTriggers',
  summary: 'List triggers',
  description: 'Those that meet every filter, from history, which may be a moment behind.',
  parameters: parametersOf(triggerListQuerySchema),
  responses: { 200: answer('A page.', referenceTo('TriggerList')), ...callerProblems },
};

const getTriggerEvents: Operation = {
  operationId: 'getTriggerEvents',
  summary: "Read a trigger's history",
  description:
    'Each attempt has its status code, duration, lateness and the start of the response.',
  parameters: [triggerId, caller],
  responses: {
    200: answer('The events.', referenceTo('TriggerEvents')),
    ...callerProblems,
    404: noSuchTrigger,
  },
};

const replayTrigger: Operation = {
  operationId: 'replayTrigger',
  summary: 'Replay a dead letter',
  description: 'It keeps its id, and starts a fresh set of attempts.',
  parameters: [triggerId, caller],
  responses: {
    200: answer('It is pending again.', referenceTo('Replayed')),
    202: answer('In the log, with its result not yet known.', referenceTo('Undecided')),
    ...callerProblems,
    ...bodyProblems,
    403: targetRefused,
    404: noSuchTrigger,
    409: problem('It is not a dead letter, or an unfinished trigger has its `key`.'),
  },
};

const getStats: Operation = {
  operationId: 'getStats',
  summary: 'Read statistics',
  description: 'Counts by status, activity and lateness in a window, and what falls due next.',
  parameters: parametersOf(statsQuerySchema),
  responses: { 200: answer('The statistics.', referenceTo('Stats')), ...callerProblems },
};

const listDestinations: Operation = {
  operationId: 'listDestinations',
  summary: 'List destinations',
  description: "Each one's breaker, backlog and oldest due time.",
  parameters: [caller],
  responses: {
    200: answer('The destinations.', referenceTo('DestinationList')),
    ...callerProblems,
  },
};

const listDeadLetters: Operation = {
  operationId: 'listDeadLetters',
  summary: 'List dead letters',
  description: 'The failed triggers that meet every filter.',
  parameters: parametersOf(deadLetterListQuerySchema),
  responses: { 200: answer('A page.', referenceTo('DeadLetterList')), ...callerProblems },
};

const groupDeadLetters: Operation = {
  operationId: 'groupDeadLetters',
  summary: 'Count dead letters by destination and error',
  description: "A group's `destination` and `error` are a filter for the list and for a replay.",
  parameters: [caller],
  responses: { 200: answer('The groups.', referenceTo('DeadLetterGroups')), ...callerProblems },
};

const replayDeadLetters: Operation = {
  operationId: 'replayDeadLetters',
  summary: 'Replay dead letters by filter',
  description: `The oldest go first, up to ${MAX_REPLAYS_PER_CALL} in a call. Each gets its due time at once, so the rate outlasts the call and any restart. It is safe to repeat.`,
  parameters: [caller],
  requestBody: body('BulkReplayRequest', {
    destination: 'https://billing.example',
    ratePerSecond: 50,
    dryRun: true,
  }),
  responses: {
    200: answer('The counts.', referenceTo('BulkReplayed')),
    202: answer('Some results are not yet known.', referenceTo('BulkReplayUndecided')),
    ...callerProblems,
    ...bodyProblems,
  },
};

const whoami: Operation = {
  operationId: 'whoami',
  summary: 'See whose a key is',
  description: "It takes the admin key, a caller's key or a token.",
  responses: { 200: answer('Its holder.', referenceTo('Identity')), ...commonProblems },
};

export const AUDIT_PATHS: Paths = {
  '/v1/triggers/{id}/events': { get: getTriggerEvents },
  '/v1/triggers/{id}/replay': { post: replayTrigger },
  '/v1/stats': { get: getStats },
  '/v1/destinations': { get: listDestinations },
  '/v1/dead-letters': { get: listDeadLetters },
  '/v1/dead-letters/groups': { get: groupDeadLetters },
  '/v1/dead-letters/replay': { post: replayDeadLetters },
  '/v1/whoami': { get: whoami },
};
