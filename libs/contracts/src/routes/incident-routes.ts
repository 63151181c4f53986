import { deadLetterListQuerySchema } from '../audit/filter.schemas';
import { referenceTo } from '../openapi/components';
import {
  answer,
  body,
  pathParameter,
  problem,
  problemWithRetry,
  targetRefused,
  upgradeNeeded,
} from './parts';
import type { Route } from './route';

const noNotices = problem(
  'The caller has asked for no notices, or `caller` names no known caller.',
);

export const INCIDENT_ROUTES = {
  retarget: {
    method: 'POST',
    path: '/v1/triggers/retarget',
    access: 'caller',
    summary: 'Replace a URL prefix everywhere',
    description:
      'Changes waiting triggers, dead letters and schedules, and keeps all else about them. After its 200, no attempt of theirs is issued to the old URL.',
    body: body('RetargetRequest', {
      from: 'https://old.shop.example',
      to: 'https://shop.example/hooks',
    }),
    responses: {
      200: answer('Done.', referenceTo('Retargeted')),
      202: answer('In the log, but not known to have finished.', referenceTo('BulkUndecided')),
      403: targetRefused,
      409: problem(
        'The caller has as many of these under way as it may, or the cluster needs an upgrade.',
      ),
    },
  },

  getJob: {
    method: 'GET',
    path: '/v1/jobs/{jobId}',
    access: 'caller',
    summary: 'Read the progress of a bulk change',
    description: 'It can be read until a day after its end.',
    parameters: [pathParameter('jobId', 'From the 202 of a retarget or a cancel by filter.')],
    responses: {
      200: answer('How far it has come.', referenceTo('BulkJob')),
      404: problem('The caller has no such job, or `caller` names no known caller.'),
    },
  },

  resetBreaker: {
    method: 'POST',
    path: '/v1/destinations/reset',
    access: 'caller',
    summary: "Close a destination's circuit breaker",
    description: 'What waits for it is sent again at once, starting slowly.',
    body: body('BreakerResetRequest', { destination: 'https://shop.example' }),
    responses: { 200: answer('It is closed.', referenceTo('BreakerReset')), 409: upgradeNeeded },
  },

  putNotices: {
    method: 'PUT',
    path: '/v1/notices',
    access: 'caller',
    summary: 'Ask to be told of what goes wrong',
    description:
      'Each notice is a trigger in the queue `tocsin.notices`, with a `Notice` as its payload. A flood is summed up.',
    body: body('NoticesRequest', {
      callbackUrl: 'https://shop.example/hooks/notices',
      on: ['deadLettered', 'expired'],
    }),
    responses: {
      200: answer('They are on.', referenceTo('Notices')),
      403: targetRefused,
      409: upgradeNeeded,
      429: problemWithRetry('The caller is changing them too often.'),
    },
  },

  getNotices: {
    method: 'GET',
    path: '/v1/notices',
    access: 'caller',
    summary: 'Read where notices go',
    description: 'The answer can be sent back in a `PUT`.',
    responses: { 200: answer('The settings.', referenceTo('Notices')), 404: noNotices },
  },

  deleteNotices: {
    method: 'DELETE',
    path: '/v1/notices',
    access: 'caller',
    summary: 'Turn notices off',
    description: 'One that has been begun is still sent.',
    responses: { 200: answer('They are off.', referenceTo('NoticesDeleted')), 404: noNotices },
  },

  listAllDeadLetters: {
    method: 'GET',
    path: '/v1/admin/dead-letters',
    access: 'admin',
    summary: "List all callers' dead letters",
    description: 'Needs the admin key. Each item names its caller.',
    query: deadLetterListQuerySchema,
    responses: { 200: answer('A page.', referenceTo('AllDeadLetters')), 409: upgradeNeeded },
  },
} satisfies Record<string, Route>;
