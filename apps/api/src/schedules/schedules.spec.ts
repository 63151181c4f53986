import { partitionOf, shardOfKey } from '@tocsin/domain';
import { CREATED } from '../testing/recording-gateway';
import { NOW, SETTINGS, startTestApi } from '../testing/test-api';

const PATH = '/v1/schedules/digest';
const schedule = { cron: '0 7 * * *', callbackUrl: 'https://shop.example/hook' };
const past = { from: '2026-01-01T00:00:00Z', to: '2026-01-02T00:00:00Z' };

let api, gateway;
beforeEach(async () => ({ gateway } = api = await startTestApi()));
afterEach(() => api.close());

const configure = (changes, control = api.control) =>
  control.putCaller('shop', { ...SETTINGS, ...changes });
const put = (changes = {}) => api.call('PUT', PATH, { payload: { ...schedule, ...changes } });
const post = (action, payload?) => api.call('POST', `${PATH}/${action}`, { payload });
const batch = (...changes) => {
  const schedules = changes.map((each, index) => ({ name: `n${index}`, ...schedule, ...each }));
  return api.call('POST', '/v1/schedules/batch', { payload: { schedules } });
};
const answerOf = (response) => [response.statusCode, response.json()];

describe('a put', () => {
  it.each([
    ['ScheduleCreated', 201],
    ['ScheduleChanged', 200],
    ['ScheduleUnchanged', 200],
  ])('answers %s with %i and the schedule', async (type, status) => {
    gateway.scheduleOutcomes = [{ ...CREATED, type }];
    expect(answerOf(await put())).toMatchObject([status, { name: 'digest', ...schedule }]);
    expect(gateway.scheduleCalls).toMatchObject([
      { type: 'PutSchedule', caller: 'shop', name: 'digest', acceptedAt: NOW },
    ]);
  });

  it('seals header values, and has one fingerprint however they come out', async () => {
    const headers = { authorization: 'SECRET' };
    const answers = [await put({ headers }), await put({ headers })];
    const [first, second] = gateway.scheduleCalls.map(({ definition }) => definition);
    expect(JSON.stringify([first, answers[0].body])).not.toContain('SECRET');
    expect(first.template).not.toEqual(second.template);
    expect(first.fingerprint).toBe(second.fingerprint);
  });

  it.each([
    [403, 'url_not_allowed', { callbackUrl: 'https://other.example' }],
    [403, 'topic_not_allowed', { callbackUrl: null, kafka: { topic: 'tocsin.requests' } }],
    [413, 'payload_too_large', { payload: 'x'.repeat(70_000) }],
    [400, 'invalid_cron', { cron: '0 0 30 2 *' }],
    [400, 'unknown_timezone', { timezone: 'Europe/Atlantis' }],
  ])('is refused with %i %s, alone or in a batch', async (status, code, changes) => {
    expect(answerOf(await put(changes))).toMatchObject([status, { code }]);
    expect((await batch(changes, {})).json().results).toMatchObject([
      { httpStatus: status, error: { code } },
      { httpStatus: 201, name: 'n1' },
    ]);
    expect(gateway.scheduleCalls).toMatchObject([{ name: 'n1' }]);
  });

  it('may use a URL as soon as another instance has allowed it', async () => {
    const callbackUrl = 'https://new.example/';
    await api.elsewhere((control) => configure({ allowedUrls: [callbackUrl] }, control));
    expect((await put({ callbackUrl })).statusCode).toBe(201);
  });
});

describe('a batch', () => {
  it('gives each item its own outcome', async () => {
    const types = ['ScheduleUnchanged', 'Undecided', 'Unavailable'];
    gateway.scheduleOutcomes = types.map((type) => ({ ...CREATED, type }));
    expect((await batch({}, { cron: '' }, {}, {})).json().results).toMatchObject([
      { httpStatus: 200, name: 'n0', status: 'active' },
      { httpStatus: 400 },
      { httpStatus: 202, name: 'n2', outcome: 'undecided' },
      { httpStatus: 503 },
    ]);
  });

  it('is a 503 if none of it reached the log', async () => {
    gateway.scheduleOutcomes = [{ type: 'Unavailable' }];
    expect((await batch({ cron: '' }, {})).statusCode).toBe(503);
  });
});

describe.each([
  ['put', () => put(), false],
  ['pause', () => post('pause'), true],
  ['resume', () => post('resume', {}), true],
  ['run', () => post('run'), true],
  ['backfill', () => post('backfill', past), true],
  ['delete', () => api.call('DELETE', PATH), true],
])('a %s', (_, send, needsOne) => {
  it.each([
    ['Undecided', 202, { outcome: 'undecided' }],
    ['Unavailable', 503, { code: 'unavailable' }],
    ...(needsOne ? [['ScheduleNotFound', 404, { code: 'schedule_not_found' }]] : []),
  ])('answers %s with %i', async (type, status, body) => {
    gateway.scheduleOutcomes = [(gateway.deleteOutcome = gateway.backfillOutcome = { type })];
    expect(answerOf(await send())).toMatchObject([status, body]);
  });
});

it.each([
  ['BackfillTooLarge', { code: 'backfill_too_large' }],
  ['TooManyJobs', { code: 'limit_reached' }],
  ['Backfilled', { runs: 2 }],
])('a backfill passes on %s', async (type, body) => {
  gateway.backfillOutcome = { type, runs: 2 };
  expect((await post('backfill', past)).json()).toMatchObject(body);
});

it("a run's id leads to its schedule's partition, even when it is undecided", async () => {
  gateway.scheduleOutcomes = [{ type: 'Undecided' }];
  const { triggerId } = (await post('run')).json();
  expect(gateway.scheduleCalls).toMatchObject([{ type: 'RunSchedule', triggerId }]);
  expect(partitionOf(triggerId, 1024)).toBe(shardOfKey('shop', 'digest'));
});

describe.each([
  ['run', undefined, 201],
  ['backfill', past, 200],
])('the Idempotency-Key of a %s', (action, payload, status) => {
  const send = (key, query = '') => {
    gateway.scheduleOutcomes = [{ type: 'RunStarted' }];
    gateway.backfillOutcome = { type: 'Backfilled', runs: 1 };
    const headers = key === undefined ? {} : { 'idempotency-key': key };
    return api.call('POST', `${PATH}/${action}${query}`, { payload, headers });
  };
  const startAtFormat = async (format) => {
    await api.close();
    ({ gateway } = api = await startTestApi(undefined, format));
  };

  it.each([
    ['at stored format 1', 1, 'k', 'upgrade_needed'],
    ['if it is too long', 2, 'k'.repeat(256), 'invalid_field'],
  ])('is ignored with a warning %s, unless it is required', async (_name, format, key, code) => {
    await startAtFormat(format);
    const warnings = [{ code: 'idempotency_key_ignored' }];
    expect(answerOf(await send(key))).toMatchObject([status, { warnings }]);
    expect((await send(key, '?requireIdempotency=true')).json()).toMatchObject({ code });
    expect(gateway.scheduleCalls).toMatchObject([{ idempotencyKey: null }]);
  });

  it('is kept by an instance that has not yet heard of the upgrade', async () => {
    await startAtFormat(1);
    await api.elsewhere((other) => other.raiseFormat());
    expect((await send('"k"')).json()).not.toHaveProperty('warnings');
    expect(gateway.scheduleCalls).toMatchObject([{ idempotencyKey: 'k' }]);
  });

  it('must be there if it is required', async () => {
    expect((await send(undefined, '?requireIdempotency=true')).json().code).toBe('missing_field');
  });
});

it.each(['pause', 'resume', 'run'])('a %s refuses a field that it would ignore', async (action) => {
  expect((await post(action, { payload: 1 })).json()).toMatchObject({ code: 'unknown_field' });
  expect(gateway.scheduleCalls).toEqual([]);
});

it.each([PATH, '/v1/schedules'])('GET %s is a 503 when an owner is away', async (path) => {
  gateway.foundSchedule = gateway.page = { type: 'Unavailable' };
  expect((await api.call('GET', path)).statusCode).toBe(503);
});

it("puts, runs and backfills share the caller's rate with its triggers", async () => {
  await configure({ registersPerSecond: 5 });
  const trigger = { callbackUrl: schedule.callbackUrl, delaySeconds: 1 };
  const register = () => api.call('POST', '/v1/triggers', { payload: trigger });
  const sends = [put, () => batch({}), () => post('run'), () => post('backfill', past), register];
  gateway.scheduleOutcomes = Array(3).fill({ type: 'Undecided' });
  for (const send of sends) expect((await send()).statusCode).not.toBe(429);
  for (const send of sends) expect((await send()).statusCode).toBe(429);
  expect(gateway.scheduleCalls).toHaveLength(4);

  gateway.scheduleOutcomes = [{ ...CREATED, type: 'SchedulePaused' }];
  expect((await post('pause')).statusCode).toBe(200);
});
