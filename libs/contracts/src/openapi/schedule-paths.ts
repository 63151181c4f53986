import { MAX_BACKFILL_RUNS } from '@tocsin/domain';
import {
  DEFAULT_PAGE_ITEMS,
  MAX_BATCH_TRIGGERS,
  MAX_BODY_BYTES,
  MAX_KEY_LENGTH,
  MAX_PAGE_ITEMS,
} from '../limits';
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
  targetRefused,
  text,
  tooFast,
} from './parts';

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

const example = {
  cron: '0 7 * * MON-FRI',
  timezone: 'Europe/Paris',
  callbackUrl: 'https://billing.example/trials/digest',
  payload: { accountId: 42 },
};

const undecided = answer('In the log, with its result not yet known.', referenceTo('Undecided'));
const tooManyJobs = problem('The caller has as many long jobs under way as it may.');

const problems = {
  ...callerProblems,
  404: problem('The caller has no schedule with this name, or does not exist.'),
};

const putSchedule: Operation = {
  operationId: 'putSchedule',
  summary: 'Create or replace a schedule',
  description:
    'Safe to repeat: a request that means the same as the last changes nothing. A paused schedule stays paused.',
  parameters: [name, caller],
  requestBody: body('ScheduleRequest', example),
  responses: {
    200: answer('Replaced, or as it was.', referenceTo('Schedule')),
    201: answer('Created.', referenceTo('Schedule')),
    202: undecided,
    ...callerProblems,
    ...bodyProblems,
    403: targetRefused,
    429: tooFast,
  },
};

const putSchedules: Operation = {
  operationId: 'putSchedules',
  summary: 'Create or replace many schedules',
  description: `Takes up to ${MAX_BATCH_TRIGGERS} schedules in ${MAX_BODY_BYTES} bytes. A bad item does not affect the others.`,
  parameters: [caller],
  requestBody: body('ScheduleBatchRequest', {
    schedules: [{ name: 'user:42/digest', ...example }],
  }),
  responses: {
    200: answer('The result of each item.', referenceTo('ScheduleBatchResponse')),
    ...callerProblems,
    ...bodyProblems,
    429: tooFast,
  },
};

const getSchedule: Operation = {
  operationId: 'getSchedule',
  summary: 'Read a schedule',
  description: 'Reflects every write that was answered before this call.',
  parameters: [name, caller],
  responses: { 200: answer('The schedule.', referenceTo('Schedule')), ...problems },
};

const listSchedules: Operation = {
  operationId: 'listSchedules',
  summary: 'List schedules',
  description: "The caller's schedules by name. Go on until `nextCursor` is null.",
  parameters: [limit, cursor, caller],
  responses: { 200: answer('A page.', referenceTo('ScheduleList')), ...callerProblems },
};

const deleteSchedule: Operation = {
  operationId: 'deleteSchedule',
  summary: 'Delete a schedule',
  description: 'Cancels its waiting runs. An attempt under way may still arrive, and is the last.',
  parameters: [name, caller],
  responses: {
    200: answer('Deleted.', referenceTo('ScheduleDeleted')),
    202: undecided,
    409: tooManyJobs,
    ...problems,
  },
};

function switchOf(operationId: string, summary: string, description: string): Operation {
  const done = answer('Done, or it was so already.', referenceTo('ScheduleState'));
  const responses = { 200: done, 202: undecided, ...problems };
  return { operationId, summary, description, parameters: [name, caller], responses };
}

const pauseSchedule = switchOf(
  'pauseSchedule',
  'Pause a schedule',
  'Cancels its upcoming run. Runs that have fired go on with their retries.',
);

const resumeSchedule = switchOf(
  'resumeSchedule',
  'Resume a schedule',
  'It goes on from the next slot. Those of the pause are not caught up.',
);

const runSchedule: Operation = {
  operationId: 'runSchedule',
  summary: 'Run a schedule now',
  description: 'Adds one run, also while it is paused. Its slots are not affected.',
  parameters: [name, caller],
  responses: {
    201: answer('The run, which is due at once.', referenceTo('Registered')),
    202: answer('In the log, with the name not yet checked.', referenceTo('UndecidedRegister')),
    ...problems,
    429: tooFast,
  },
};

const backfillSchedule: Operation = {
  operationId: 'backfillSchedule',
  summary: 'Run past slots',
  description: `Registers a run for each slot of the range that has come, whether or not it ran before. A range with over ${MAX_BACKFILL_RUNS} is refused whole.`,
  parameters: [name, caller],
  requestBody: body('BackfillRequest', {
    from: '2025-03-03T00:00:00Z',
    to: '2025-03-08T00:00:00Z',
  }),
  responses: {
    200: answer('Every run is registered.', referenceTo('Backfilled')),
    202: undecided,
    409: tooManyJobs,
    ...problems,
    ...bodyProblems,
    429: tooFast,
  },
};

const previewCron: Operation = {
  operationId: 'previewCron',
  summary: 'Try a cron expression',
  description: 'Gives the times that a schedule would have. Nothing is stored.',
  parameters: [caller],
  requestBody: body('CronPreviewRequest', { cron: example.cron, timezone: example.timezone }),
  responses: {
    200: answer('Its next runs.', referenceTo('CronPreview')),
    ...callerProblems,
    ...bodyProblems,
  },
};

export const SCHEDULE_PATHS: Paths = {
  '/v1/schedules': { get: listSchedules },
  '/v1/schedules/batch': { post: putSchedules },
  '/v1/schedules/{name}': { put: putSchedule, get: getSchedule, delete: deleteSchedule },
  '/v1/schedules/{name}/pause': { post: pauseSchedule },
  '/v1/schedules/{name}/resume': { post: resumeSchedule },
  '/v1/schedules/{name}/run': { post: runSchedule },
  '/v1/schedules/{name}/backfill': { post: backfillSchedule },
  '/v1/cron/preview': { post: previewCron },
};
