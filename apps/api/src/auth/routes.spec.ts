import { openApiDocument } from '@tocsin/contracts';
import { CREATED } from '../testing/recording-gateway';
import { walkRoutes } from '../testing/route-walk';
import { startTestApi } from '../testing/test-api';

const pending = {
  type: 'Trigger',
  status: 'pending',
  statusAt: 0,
  attempts: 0,
  cancelRequested: false,
  failures: [],
};

/** Stands in for the owners of schedules, of which a caller has one at most. */
function scheduleOwners() {
  const schedules = new Map();
  const change = (caller, verdict) => {
    if (!schedules.has(caller)) return { type: 'ScheduleNotFound' };
    schedules.get(caller).updatedAt++;
    return { ...CREATED, ...verdict };
  };
  const verdicts = {
    PutSchedule: 'ScheduleCreated',
    ChangeSchedule: 'ScheduleChanged',
    PauseSchedule: 'SchedulePaused',
    ResumeSchedule: 'ScheduleResumed',
    RunSchedule: 'RunStarted',
  };
  return {
    submitSchedules: async (requests) =>
      requests.map(({ type, caller, name, definition }) => {
        if (definition)
          schedules.set(caller, { ...CREATED, type: 'Schedule', caller, name, definition });
        return change(caller, { type: verdicts[type] });
      }),
    deleteSchedule: async (caller) =>
      change(caller, { type: 'ScheduleDeleted', cancelled: 1, inFlight: 0 }),
    backfill: async (caller) => change(caller, { type: 'Backfilled', runs: 0 }),
    lookUpSchedule: async (caller) => schedules.get(caller) ?? { type: 'NotFound' },
    listSchedules: async (caller) => ({
      type: 'SchedulePage',
      schedules: schedules.has(caller) ? [schedules.get(caller)] : [],
      next: null,
    }),
  };
}

let api;
beforeEach(async () => {
  api = await startTestApi();
  // Stands in for the partitions' owners, which find a trigger only under its own caller.
  const triggers = new Map();
  const find = (caller, ref) => triggers.get(`${caller}:${ref.triggerId ?? ref.key}`);
  api.gateway.lookUp = async (caller, ref) => find(caller, ref) ?? { type: 'NotFound' };
  api.gateway.submit = async (inputs) =>
    inputs.map(({ type, triggerId, registration, caller, ref }) => {
      if (registration) {
        const trigger = { ...pending, triggerId, registration };
        for (const name of [triggerId, registration.key]) {
          triggers.set(`${registration.caller}:${name}`, trigger);
        }
        return { type: 'Registered' };
      }
      const found = find(caller, ref);
      if (!found) return { type: 'NotFound' };
      // Any change will do for the walk to notice.
      found.attempts++;
      const verdict = { triggerId: found.triggerId, fireAt: 0, status: 'pending' };
      return { ...verdict, type: type === 'UpdateTrigger' ? 'Updated' : 'Cancelled' };
    });
  Object.assign(api.gateway, scheduleOwners());
});
afterEach(() => api.close());

async function call(method, path, key, payload) {
  const headers = { authorization: key === undefined ? '' : `Bearer ${key}` };
  const { statusCode, body } = await api.call(method, path, { headers, payload });
  return { status: statusCode, text: body };
}

const walk = (through) =>
  walkRoutes(through, { adminKey: api.keys.admin, receiverUrl: 'http://127.0.0.1:8080' });

describe('the walk over every route', () => {
  it("finds that no key, or another caller's, neither reads nor changes anything", async () => {
    const operations = Object.values(openApiDocument().paths).flatMap(Object.keys);
    expect(await walk(call)).toHaveLength(operations.length);
  });

  it('fails on a route that it does not cover', async () => {
    const text = JSON.stringify({ paths: { ...openApiDocument().paths, '/v1/new': { get: {} } } });
    const withNewRoute = async (method, path, key, body) =>
      path === '/openapi.json' ? { status: 200, text } : call(method, path, key, body);
    await expect(walk(withNewRoute)).rejects.toThrow('GET /v1/new');
  });

  it.each([
    ['GET', 'gave away'],
    ['PATCH', 'changed something'],
  ])("fails when a %s reaches another caller's queue", async (brokenMethod, complaint) => {
    const broken = async (method, path, key, body) => {
      const answer = await call(method, path, key, body);
      if (method !== brokenMethod || path !== '/v1/queues/mail') return answer;
      const { text } = await call(method, `${path}?caller=owner`, api.keys.admin, body);
      return method === 'GET' ? { ...answer, text } : answer;
    };
    await expect(walk(broken)).rejects.toThrow(complaint);
  });
});
