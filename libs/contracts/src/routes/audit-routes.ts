import {
  deadLetterListQuerySchema,
  statsQuerySchema,
  triggerListQuerySchema,
} from '../audit/filter.schemas';
import { MAX_REPLAYS_PER_CALL } from '../limits';
import { referenceTo } from '../openapi/components';
import { answer, body, problem, targetRefused, triggerId, upgradeNeeded } from './parts';
import type { Route } from './route';

const noSuchTrigger = problem('The caller has no trigger with this id, or does not exist.');

export const AUDIT_ROUTES = {
  listTriggers: {
    method: 'GET',
    path: '/v1/triggers',
    access: 'caller',
    summary: 'List triggers',
    description: 'Those that meet every filter, from history, which may be a moment behind.',
    query: triggerListQuerySchema,
    responses: { 200: answer('A page.', referenceTo('TriggerList')), 409: upgradeNeeded },
  },

  getTriggerEvents: {
    method: 'GET',
    path: '/v1/triggers/{id}/events',
    access: 'caller',
    summary: "Read a trigger's history",
    description:
      'Each attempt has its status code, duration, lateness and the start of the response.',
    parameters: [triggerId],
    responses: {
      200: answer('The events.', referenceTo('TriggerEvents')),
      404: noSuchTrigger,
    },
  },

  replayTrigger: {
    method: 'POST',
    path: '/v1/triggers/{id}/replay',
    access: 'caller',
    summary: 'Replay a dead letter or an expired trigger',
    description: 'It keeps its id, and starts a fresh set of attempts.',
    parameters: [triggerId],
    responses: {
      200: answer('It is pending again.', referenceTo('Replayed')),
      202: answer('In the log, with its result not yet known.', referenceTo('Undecided')),
      403: targetRefused,
      404: noSuchTrigger,
      409: problem('It has neither failed nor expired, or an unfinished trigger has its `key`.'),
    },
  },

  getStats: {
    method: 'GET',
    path: '/v1/stats',
    access: 'caller',
    summary: 'Read statistics',
    description: 'Counts by status, activity and lateness in a window, and what falls due next.',
    query: statsQuerySchema,
    responses: { 200: answer('The statistics.', referenceTo('Stats')) },
  },

  listDestinations: {
    method: 'GET',
    path: '/v1/destinations',
    access: 'caller',
    summary: 'List destinations',
    description: "Each one's breaker, backlog and oldest due time.",
    responses: {
      200: answer('The destinations.', referenceTo('DestinationList')),
    },
  },

  listDeadLetters: {
    method: 'GET',
    path: '/v1/dead-letters',
    access: 'caller',
    summary: 'List dead letters',
    description: 'The failed triggers that meet every filter.',
    query: deadLetterListQuerySchema,
    responses: { 200: answer('A page.', referenceTo('DeadLetterList')), 409: upgradeNeeded },
  },

  groupDeadLetters: {
    method: 'GET',
    path: '/v1/dead-letters/groups',
    access: 'caller',
    summary: 'Count dead letters by destination and error',
    description: "A group's `destination` and `error` are a filter for the list and for a replay.",
    responses: { 200: answer('The groups.', referenceTo('DeadLetterGroups')) },
  },

  replayDeadLetters: {
    method: 'POST',
    path: '/v1/dead-letters/replay',
    access: 'caller',
    summary: 'Replay dead letters by filter',
    description: `The oldest go first, up to ${MAX_REPLAYS_PER_CALL} in a call. The rate is kept with the triggers, so it outlasts the call, an open breaker and any restart. It is safe to repeat.`,
    body: body('BulkReplayRequest', {
      destination: 'https://billing.example',
      ratePerSecond: 50,
      dryRun: true,
    }),
    responses: {
      200: answer('The counts.', referenceTo('BulkReplayed')),
      202: answer('Some results are not yet known.', referenceTo('BulkReplayUndecided')),
    },
  },

  getOwnSigningSecret: {
    method: 'GET',
    path: '/v1/signing-secret',
    access: 'caller',
    summary: "Read the caller's own signing secret",
    description: 'During a rotation, it is the new one.',
    responses: {
      200: answer('The secret.', referenceTo('SigningSecret')),
      404: problem('It has none, or `caller` names no known caller.'),
    },
  },

  whoami: {
    method: 'GET',
    path: '/v1/whoami',
    access: 'any key',
    summary: 'See whose a key is',
    description: "It takes the admin key, a caller's key or a token.",
    responses: { 200: answer('Its holder.', referenceTo('Identity')) },
  },
} satisfies Record<string, Route>;
