import { MAX_BACKFILL_RUNS } from '@tocsin/domain';
import { scheduleFilterSchema } from '../audit/filter.schemas';
import {
  DEFAULT_PAGE_ITEMS,
  MAX_BATCH_TRIGGERS,
  MAX_BODY_BYTES,
  MAX_KEY_LENGTH,
  MAX_PAGE_ITEMS,
} from '../limits';
import { referenceTo } from '../openapi/components';
import type { Parameter } from '../openapi/openapi.types';
import {
  answer,
  body,
  idempotencyKey,
  pathParameter,
  problem,
  targetRefused,
  text,
  tooFast,
  upgradeNeeded,
} from './parts';
import type { Route } from './route';

const name = pathParameter(
  'name',
  `The caller's name for the schedule: up to ${MAX_KEY_LENGTH} characters, percent-encoded as UTF-8.`,
);

const limit: Parameter = {
  name: 'limit',
  in: 'query',
  description: 'The most that a page holds. One with large payloads holds fewer.',
  schema: { type: 'integer', minimum: 1, maximum: MAX_PAGE_ITEMS, default: DEFAULT_PAGE_ITEMS },
};

const cursor: Parameter = {
  name: 'cursor',
  in: 'query',
  description: 'The `nextCursor` of the page before.',
  schema: text,
};

const requireIdempotency: Parameter = {
  name: 'requireIdempotency',
  in: 'query',
  description:
    'Refuses the request if its `Idempotency-Key` would be ignored, as it is while the cluster writes stored format 1.',
  schema: { type: 'boolean', default: false },
};

const example = {
  cron: '0 7 * * MON-FRI',
  timezone: 'Europe/Paris',
  callbackUrl: 'https://billing.example/trials/digest',
  payload: { accountId: 42 },
};

const undecided = answer('In the log, with its result not yet known.', referenceTo('Undecided'));
const tooManyJobs = problem('The caller has as many long jobs under way as it may.');

const noSuchSchedule = problem('The caller has no schedule with this name, or does not exist.');

const switchResponses = {
  200: answer('Done, or it was so already.', referenceTo('ScheduleState')),
  202: undecided,
  404: noSuchSchedule,
};

export const SCHEDULE_ROUTES = {
  putSchedule: {
    method: 'PUT',
    path: '/v1/schedules/{name}',
    access: 'caller',
    summary: 'Create or replace a schedule',
    description:
      'Safe to repeat: a request that means the same as the last changes nothing. A paused schedule stays paused.',
    parameters: [name],
    body: body('ScheduleRequest', example),
    responses: {
      200: answer('Replaced, or as it was.', referenceTo('Schedule')),
      201: answer('Created.', referenceTo('Schedule')),
      202: undecided,
      403: targetRefused,
      409: upgradeNeeded,
      429: tooFast,
    },
  },

  putSchedules: {
    method: 'POST',
    path: '/v1/schedules/batch',
    access: 'caller',
    summary: 'Create or replace many schedules',
    description: `Takes up to ${MAX_BATCH_TRIGGERS} schedules in ${MAX_BODY_BYTES} bytes. A bad item does not affect the others.`,
    body: body('ScheduleBatchRequest', {
      schedules: [{ name: 'user:42/digest', ...example }],
    }),
    responses: {
      200: answer('The result of each item.', referenceTo('ScheduleBatchResponse')),
      429: tooFast,
    },
  },

  getSchedule: {
    method: 'GET',
    path: '/v1/schedules/{name}',
    access: 'caller',
    summary: 'Read a schedule',
    description: 'Reflects every write that was answered before this call.',
    parameters: [name],
    responses: { 200: answer('The schedule.', referenceTo('Schedule')), 404: noSuchSchedule },
  },

  listSchedules: {
    method: 'GET',
    path: '/v1/schedules',
    access: 'caller',
    summary: 'List schedules',
    description: "The caller's schedules by name. Go on until `nextCursor` is null.",
    parameters: [limit, cursor],
    query: scheduleFilterSchema,
    responses: { 200: answer('A page.', referenceTo('ScheduleList')), 409: upgradeNeeded },
  },

  patchSchedule: {
    method: 'PATCH',
    path: '/v1/schedules/{name}',
    access: 'caller',
    summary: 'Change a schedule',
    description: 'Changes the fields that are given, and keeps the rest, with its sealed headers.',
    parameters: [name],
    body: body('ScheduleChange', { cron: '0 8 * * MON-FRI' }),
    responses: {
      200: answer('The schedule.', referenceTo('Schedule')),
      403: targetRefused,
      404: noSuchSchedule,
      409: problem('The change does not fit the schedule, or the cluster needs an upgrade.'),
      413: problem('The payload or the body is too large.'),
      429: tooFast,
    },
  },

  deleteSchedule: {
    method: 'DELETE',
    path: '/v1/schedules/{name}',
    access: 'caller',
    summary: 'Delete a schedule',
    description:
      'Cancels its waiting runs. An attempt under way may still arrive, and is the last.',
    parameters: [name],
    responses: {
      200: answer('Deleted.', referenceTo('ScheduleDeleted')),
      202: undecided,
      409: tooManyJobs,
      404: noSuchSchedule,
    },
  },

  pauseSchedule: {
    method: 'POST',
    path: '/v1/schedules/{name}/pause',
    access: 'caller',
    summary: 'Pause a schedule',
    description: 'Cancels its upcoming run. Runs that have fired go on with their retries.',
    parameters: [name],
    responses: switchResponses,
  },

  resumeSchedule: {
    method: 'POST',
    path: '/v1/schedules/{name}/resume',
    access: 'caller',
    summary: 'Resume a schedule',
    description: 'It goes on from the next slot. Those of the pause are not caught up.',
    parameters: [name],
    responses: switchResponses,
  },

  runSchedule: {
    method: 'POST',
    path: '/v1/schedules/{name}/run',
    access: 'caller',
    summary: 'Run a schedule now',
    description: 'Adds one run, also while it is paused. Its slots are not affected.',
    parameters: [name, idempotencyKey, requireIdempotency],
    responses: {
      200: {
        ...answer('A repeat: the run that its idempotency key made.', referenceTo('Registered')),
        headers: { 'Idempotent-Replayed': { description: 'Always `true`.', schema: text } },
      },
      201: answer('The run, which is due at once.', referenceTo('Registered')),
      202: answer('In the log, with the name not yet checked.', referenceTo('UndecidedRegister')),
      404: noSuchSchedule,
      409: upgradeNeeded,
      429: tooFast,
    },
  },

  backfillSchedule: {
    method: 'POST',
    path: '/v1/schedules/{name}/backfill',
    access: 'caller',
    summary: 'Run past slots',
    description: `Registers a run for each slot of the range that has come, whether or not it ran before. A range with over ${MAX_BACKFILL_RUNS} is refused whole.`,
    parameters: [name, idempotencyKey, requireIdempotency],
    body: body('BackfillRequest', {
      from: '2025-03-03T00:00:00Z',
      to: '2025-03-08T00:00:00Z',
    }),
    responses: {
      200: answer('Every run is registered.', referenceTo('Backfilled')),
      202: undecided,
      409: problem(
        'The caller has as many long jobs under way as it may, or the request needs a newer stored format.',
      ),
      404: noSuchSchedule,
      429: tooFast,
    },
  },

  previewCron: {
    method: 'POST',
    path: '/v1/cron/preview',
    access: 'caller',
    summary: 'Try a cron expression',
    description: 'Gives the times that a schedule would have. Nothing is stored.',
    body: body('CronPreviewRequest', { cron: example.cron, timezone: example.timezone }),
    responses: {
      200: answer('Its next runs.', referenceTo('CronPreview')),
    },
  },
} satisfies Record<string, Route>;
