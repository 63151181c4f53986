import { testBrokers, uniquePrefix } from '../kafka';
import { FRAGILE_PAYLOAD, withFragilePayload } from './scenarios/delivery';
import { kafkaAt } from './support/back-ends';
import { expectExamplesToWork, pageOf } from './support/examples';
import { KafkaUser, messageOf } from './support/kafka-user';
import { describeWith } from './support/programs';
import {
  putSchedule,
  runFrom,
  runsOf,
  schedulePath,
  slotOf,
  slotsFrom,
  slotsRun,
  wholeSecondIn,
} from './support/schedules';
import { firstArrival, PARTITIONS, sharedSite } from './support/site';
import { until } from './support/until';

const CONTENDED_MS = process.env.TOCSIN_TEST_SOAK === 'true' ? 30_000 : 3000;
const HOUR_MS = 3_600_000;

const site = sharedSite();
const user = new KafkaUser();
const prefix = uniquePrefix();
let tocsin, api, receiver;

beforeAll(async () => {
  ({ tocsin, api } = await site.dev(kafkaAt(testBrokers(), prefix)));
  receiver = await site.receiver();
  await tocsin.serving(PARTITIONS);
});

const put = (name, fields, client = api) =>
  putSchedule(client, name, { callbackUrl: receiver.url, ...fields });
const call = (method, name, action = '', body?) =>
  api.decided(() => api.call(method, schedulePath(name) + action, body));
const read = async (name) => (await call('GET', name)).json;
const slotsOf = (name) => slotsRun(runsOf(receiver, name));

it.concurrent('runs each slot once while four clients put the same schedule', async () => {
  const schedule = { cron: '* * * * * *' };
  const stopAt = Date.now() + CONTENDED_MS;
  const statuses = [];
  const putUntilStop = async (client) => {
    const putOnce = async () => statuses.push((await put('contended', schedule, client)).status);
    await until(putOnce, () => Date.now() > stopAt);
  };
  await Promise.all([1, 2, 3, 4].map(() => putUntilStop(site.caller(tocsin))));
  const lastAt = slotOf(await runFrom(receiver, 'contended', Date.now()));
  const { createdAt, updatedAt } = await read('contended');
  await call('DELETE', 'contended');
  await api.sentinel(receiver);

  const firstAt = Math.floor(Date.parse(createdAt) / 1000) * 1000 + 1000;
  expect(slotsOf('contended').filter((slotAt) => slotAt <= lastAt)).toEqual(
    slotsFrom(firstAt, (lastAt - firstAt) / 1000 + 1),
  );
  expect(statuses.filter((status) => status !== 200)).toEqual([201]);
  expect(updatedAt).toBe(createdAt);
});

it.concurrent('makes no extra run when it is put unchanged after a run', async () => {
  const startAt = wholeSecondIn(2000);
  const schedule = { everySeconds: 3600, startAt: new Date(startAt), headers: { token: 'SECRET' } };
  await put('unchanged', schedule);
  const run = await runFrom(receiver, 'unchanged');
  const before = await read('unchanged');
  // These come from history, which only a read asks.
  for (const field of ['lastResult', 'failuresInARow']) delete before[field];

  expect(await put('unchanged', schedule)).toMatchObject({ status: 200, json: before });
  await api.sentinel(receiver);
  expect(slotsOf('unchanged')).toEqual([startAt]);
  expect(before).toMatchObject({ runs: 1, nextRunAt: new Date(startAt + HOUR_MS).toISOString() });
  expect(run.headers.token).toBe('SECRET');
  expect(JSON.stringify(before)).not.toContain('SECRET');
});

it.concurrent('still fires a jittered run that waits while it is put unchanged', async () => {
  const startAt = wholeSecondIn(2000);
  const schedule = { everySeconds: 3600, startAt: new Date(startAt), jitterSeconds: 5 };
  // Of twenty draws, the longest leaves seconds between its slot and its time.
  const names = Array.from({ length: 20 }, (_, index) => `jittered-${index}`);
  const views = (await Promise.all(names.map((name) => put(name, schedule)))).map((r) => r.json);
  const [{ name, nextRunAt, nextTriggerId }] = views.sort((a, b) =>
    b.nextRunAt.localeCompare(a.nextRunAt),
  );
  await until(async () => Date.now() > startAt, Boolean);

  expect((await put(name, schedule)).json).toMatchObject({ nextRunAt, nextTriggerId, runs: 0 });
  const run = await firstArrival(receiver, nextTriggerId);
  await api.sentinel(receiver);
  expect(run.at).toBeGreaterThanOrEqual(Date.parse(nextRunAt));
  expect(slotsOf(name)).toEqual([startAt]);
});

it.concurrent('goes on after runs that fail, and finishes at maxRuns', async () => {
  const failing = await site.receiver((_, response) => response.writeHead(410).end());
  await put('failing', { everySeconds: 1, maxRuns: 3, callbackUrl: failing.url });
  const { runs, lastTriggerId } = await until(
    () => read('failing'),
    ({ status }) => status === 'finished',
  );
  expect([runs, (await api.ended(lastTriggerId)).status]).toEqual([3, 'failed']);
  await api.sentinel(receiver);
  expect(slotsRun(failing.arrivals.items)).toHaveLength(3);
});

it.concurrent('is paused, run by hand, backfilled, resumed and deleted', async () => {
  const name = 'user:42/résumé 🔔';
  const body = { cron: '0 7 29 2 *', callbackUrl: receiver.url, bodyFormat: 'raw' };
  const created = await putSchedule(api, name, withFragilePayload(body));
  expect(created.text).toContain(FRAGILE_PAYLOAD);
  expect((await call('POST', name, '/pause')).json).toMatchObject({ status: 'paused' });
  expect((await api.read(created.json.nextTriggerId)).status).toBe('cancelled');

  const manual = await api.call('POST', `${schedulePath(name)}/run`);
  expect(String((await firstArrival(receiver, manual.json.triggerId)).body)).toBe(FRAGILE_PAYLOAD);
  const leapDays = ['2016', '2020', '2024'].map((year) => Date.parse(`${year}-02-29T07:00Z`));
  const range = { from: new Date(leapDays[0]), to: new Date(leapDays[2]) };
  expect((await call('POST', name, '/backfill', range)).json).toEqual({ runs: 3 });
  await until(
    async () => slotsOf(name),
    ({ length }) => length >= 4,
  );
  expect(slotsOf(name)).toEqual([...leapDays, Date.parse(manual.json.fireAt)]);

  const resumed = (await call('POST', name, '/resume')).json;
  expect(resumed).toMatchObject({ status: 'active', nextRunAt: created.json.nextRunAt });
  expect((await call('DELETE', name)).json).toMatchObject({ status: 'deleted', cancelled: 1 });
  expect((await api.read(resumed.nextTriggerId)).status).toBe('cancelled');
  expect((await call('GET', name)).status).toBe(404);
});

it.concurrent("lists one caller's schedules by name, a page at a time", async () => {
  const lister = site.caller(tocsin, await site.admin(tocsin).createCaller('lister'));
  const names = Array.from({ length: 25 }, (_, index) => `user-${index}`);
  const schedules = names.map((name) => ({ name, cron: '@yearly', callbackUrl: receiver.url }));
  await lister.call('POST', '/v1/schedules/batch', { schedules });

  const pages = [];
  for (let cursor = ''; cursor !== null;) {
    const path = `/v1/schedules?limit=10&cursor=${cursor}`;
    const { json } = await lister.decided(() => lister.call('GET', path));
    pages.push(json.items.map(({ name }) => name));
    cursor = json.nextCursor;
  }
  expect(pages.map(({ length }) => length)).toEqual([10, 10, 5]);
  expect(pages.flat()).toEqual(names.sort());
});

it.concurrent('is put and deleted by Kafka records, and refusals are published', async () => {
  const [requests, rejections] = [`${prefix}requests`, await user.rejections(prefix)];
  const named = { caller: 'dev', name: 'by-record' };
  const schedule = { ...named, type: 'schedule', everySeconds: 1, callbackUrl: receiver.url };
  await user.send(requests, [messageOf(schedule)]);
  await runFrom(receiver, 'by-record');

  const unschedule = { ...named, type: 'unschedule' };
  const records = [
    unschedule,
    unschedule,
    { ...schedule, callbackUrl: null, kafka: { topic: requests } },
  ];
  const offset = await user.send(
    requests,
    records.map((record) => messageOf(record)),
  );
  const rejectionAt = (at) => rejections.find(({ source }) => source.offset === at);
  expect(await Promise.all([offset + 1, offset + 2].map(rejectionAt))).toMatchObject([
    { schedule: 'by-record', problem: { code: 'schedule_not_found' } },
    { schedule: 'by-record', problem: { code: 'topic_not_allowed' } },
  ]);
  expect((await call('GET', 'by-record')).status).toBe(404);
});

describeWith(['curl'], 'the pages on schedules and cron', () => {
  const page = pageOf('schedules.md') + pageOf('cron.md');
  const rows = [...page.matchAll(/^\| `([^`]+)` +\| ([\w/]+) +\| `(\d[^`]+)` +\|([^|]+)\|/gm)];

  it('has examples that work, and print what it says', () => expectExamplesToWork(page, tocsin));

  it('has no row of slots that goes unchecked', () => {
    expect(rows).toHaveLength(page.match(/^\|.*`\d{4}-/gm).length);
  });

  it.each(rows.map((row) => row.slice(1)))(
    'is right about %s in %s',
    async (cron, timezone, after, slots) => {
      const runs = slots.match(/\d[^`]+/g).map((slot) => new Date(slot).toISOString());
      const preview = { cron, timezone, after, count: runs.length };
      expect((await api.call('POST', '/v1/cron/preview', preview)).json).toEqual({ runs });
    },
  );
});
