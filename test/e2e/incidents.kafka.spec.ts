import { Tocsin } from '@tocsin/client';
import { kafka } from './support/back-ends';
import { listed } from './support/listed';
import { answering, firstArrival, PARTITIONS, sharedSite } from './support/site';
import { until } from './support/until';

const site = sharedSite();
const LATER = { delaySeconds: 3600 };
let tocsin, admin;
let callers = 0;

beforeAll(async () => {
  ({ tocsin } = await site.dev(kafka()));
  await tocsin.serving(PARTITIONS);
  admin = site.admin(tocsin);
});

async function newCaller(settings) {
  const id = `team-${++callers}`;
  const apiKey = await admin.createCaller(id, settings);
  return { id, api: site.caller(tocsin, apiKey), client: new Tocsin({ url: tocsin.url, apiKey }) };
}
const idsIn = (items) => items.map(({ triggerId }) => triggerId).sort();
const listOf = (list, count) =>
  until(
    () => listed(list()),
    ({ length }) => length === count,
  );

it.concurrent('lists and cancels by a filter, and spares the rest and other callers', async () => {
  const [{ api, client }, other] = await Promise.all([newCaller(), newCaller()]);
  const at = (path, more) => ({ callbackUrl: `https://shop.example${path}`, ...LATER, ...more });
  const early = await api.add(at('/v1/a'));
  const acceptedFrom = new Date(
    Date.parse((await api.read(early.triggerId)).acceptedAt) + 1,
  ).toISOString();
  const bad = await api.addAll([at('/v1'), at('/v1/b?x=1')]);
  const spared = [early, ...(await api.addAll([at('/v10'), { pull: true, ...LATER }]))];
  const others = await other.api.add(at('/v1/a'));
  const filter = { urlPrefix: 'https://shop.example/v1', acceptedFrom };

  // The count comes from the owners, so it does not wait for history.
  expect(await client.triggers.cancelAll({ ...filter, dryRun: true })).toEqual({
    cancelled: 2,
    inFlight: 0,
  });
  expect(idsIn(await listOf(() => client.triggers.list(filter), 2))).toEqual(idsIn(bad));
  expect((await api.call('POST', '/v1/triggers/cancel', filter)).json).toEqual({
    cancelled: 2,
    inFlight: 0,
  });

  const statuses = await Promise.all(
    [...bad, ...spared].map(async ({ triggerId }) => (await api.read(triggerId)).status),
  );
  expect(statuses).toEqual(['cancelled', 'cancelled', 'pending', 'pending', 'pending']);
  expect((await other.api.read(others.triggerId)).status).toBe('pending');
});

it.concurrent(
  'refuses a bulk change with no filter, or to a URL that is not allowed, and hides a job from others',
  async () => {
    const [{ api }, other] = await Promise.all([
      newCaller({ allowedUrls: ['https://shop.example'] }),
      newCaller(),
    ]);
    const codeOf = async (action, body) =>
      (await api.call('POST', `/v1/triggers/${action}`, body)).json.code;
    const from = 'https://shop.example';
    expect(await codeOf('cancel', { dryRun: true, tag: null })).toBe('missing_field');
    expect(await codeOf('cancel', { urlPrefix: '*' })).toBe('invalid_field');
    expect(await codeOf('retarget', { to: from })).toBe('missing_field');
    expect(await codeOf('retarget', { from, to: 'https://bank.example' })).toBe('url_not_allowed');

    const { jobId } = (
      await api.call('POST', '/v1/triggers/retarget', { from, to: `${from}/v2`, wait: false })
    ).json;
    const progress = (caller) => caller.call('GET', `/v1/jobs/${jobId}`);
    const { json } = await until(
      () => progress(api),
      (reply) => reply.json.status === 'done',
    );
    expect(json).toMatchObject({ type: 'retarget', partitionsDone: PARTITIONS, triggers: 0 });
    expect((await progress(other.api)).json.code).toBe('job_not_found');
  },
);

it.concurrent(
  'retargets a dead letter, which the admin sees, and shows the change in its timeline',
  async () => {
    const [{ id, api, client }, gone, mended] = await Promise.all([
      newCaller(),
      site.receiver(answering(410)),
      site.receiver(),
    ]);
    const { triggerId } = await api.add({ callbackUrl: `${gone.url}/a`, delaySeconds: 0 });
    await api.ended(triggerId);
    const { json } = await until(
      () => admin.call('GET', `/v1/admin/dead-letters?destination=${gone.url}`),
      (reply) => reply.json.items?.length === 1,
    );
    expect(json.items).toMatchObject([{ caller: id, triggerId }]);

    await client.notices.put({ callbackUrl: `${gone.url}/notices`, on: ['expired'] });
    expect(await client.triggers.retarget({ from: gone.url, to: mended.url })).toEqual({
      triggers: 1,
      schedules: 0,
    });
    expect((await client.notices.get()).callbackUrl).toBe(`${mended.url}/notices`);
    expect((await api.read(triggerId)).status).toBe('failed');
    await listOf(() => client.deadLetters.list({ destination: mended.url }), 1);
    await client.deadLetters.replay(triggerId);
    expect((await firstArrival(mended, triggerId)).path).toBe('/a');
    const events = await client.triggers.history(triggerId);
    expect(events.find(({ type }) => type === 'TriggerUpdated').change).toMatch(
      new RegExp(`${gone.url}/a.*${mended.url}/a`),
    );
  },
);

it.concurrent(
  'changes one field of a schedule at a time, keeps its sealed headers, and counts its failures',
  async () => {
    const [{ client }, receiver] = await Promise.all([newCaller(), site.receiver(answering(410))]);
    const { schedules } = client;
    await schedules.put('digest', {
      cron: '0 7 1 7 *',
      callbackUrl: receiver.url,
      headers: { 'X-Token': 'sealed' },
      payload: { a: 1 },
      tags: ['t'],
    });
    await schedules.put('other', { everySeconds: 3600, callbackUrl: 'https://shop.example' });
    const changes = [
      { timezone: 'Europe/Paris' },
      { priority: 3 },
      { callbackUrl: `${receiver.url}/v2` },
      { maxRuns: 9 },
    ];
    await Promise.all(changes.map((change) => schedules.update('digest', change)));
    // The count and the last result are left out while history is slow to answer.
    const failedInARow = (count) =>
      until(
        () => schedules.get('digest'),
        ({ failuresInARow }) => failuresInARow === count,
      );
    expect(await failedInARow(0)).toMatchObject(
      Object.assign({ cron: '0 7 1 7 *', payload: { a: 1 }, lastResult: null }, ...changes),
    );
    await expect(schedules.update('none', { priority: 1 })).rejects.toMatchObject({
      code: 'schedule_not_found',
    });
    await expect(schedules.update('digest', { cron: '0 25 * * *' })).rejects.toMatchObject({
      code: 'invalid_cron',
    });

    await schedules.pause('digest');
    for (const filter of [
      { prefix: 'dig' },
      { tag: 't' },
      { status: 'paused' },
      { urlPrefix: receiver.url },
    ]) {
      expect((await listed(schedules.list(filter))).map(({ name }) => name)).toEqual(['digest']);
    }

    const [{ triggerId }] = await Promise.all([schedules.run('digest'), schedules.run('digest')]);
    expect(await firstArrival(receiver, triggerId)).toMatchObject({
      path: '/v2',
      headers: { 'x-token': 'sealed' },
    });
    expect((await failedInARow(2)).lastResult).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('410'),
    });
    receiver.respond = answering(200);
    await schedules.run('digest');
    expect((await failedInARow(0)).lastResult.status).toBe('delivered');
  },
);

it.concurrent(
  'says that a trigger waits for a breaker, and sends it once that is reset',
  async () => {
    const [{ api, client }, receiver] = await Promise.all([
      newCaller({ breaker: { openSeconds: 3600 } }),
      site.receiver(answering(503, { 'retry-after': '3600' })),
    ]);
    const trigger = { callbackUrl: receiver.url, delaySeconds: 0, retry: { maxAttempts: 1 } };
    await api.ended((await api.add(trigger)).triggerId);
    receiver.respond = answering(200);
    const { triggerId } = await api.add(trigger);
    await api.readWhen(triggerId, ({ waitingFor }) => waitingFor?.code === 'breaker_open');

    expect(await client.triggers.resetBreaker(receiver.url)).toEqual({
      destination: receiver.url,
      wasOpen: true,
    });
    await firstArrival(receiver, triggerId);
    expect((await client.triggers.resetBreaker(receiver.url)).wasOpen).toBe(false);
  },
);

it.concurrent('lists a queue that has only work, and counts it in the metrics', async () => {
  const { id, api, client } = await newCaller();
  await api.addAll(Array(3).fill({ pull: true, queue: 'mail', ...LATER }));
  expect(await client.queues.list()).toEqual([]);
  const [queue] = await until(
    () => client.queues.list({ withWork: true }),
    ([first]) => first?.work.pending >= 3,
  );
  expect(queue).toMatchObject({ name: 'mail', paused: false, work: { pending: 3 } });
  const labels = `caller="${id}",queue="mail"`;
  expect(await api.metric(`tocsin_trigger_events_total{${labels},event="registered"}`)).toBe(3);
  expect(await api.metric(`tocsin_queue_triggers{${labels},state="pending"}`)).toBe(3);
});

it.concurrent('deletes a caller only once it has no unfinished work', async () => {
  const { id, api, client } = await newCaller();
  const remove = async () => (await admin.call('DELETE', `/v1/admin/callers/${id}`)).json;
  const { triggerId } = await api.add({ pull: true, ...LATER });
  expect(await remove()).toMatchObject({
    code: 'caller_in_use',
    detail: expect.stringContaining('unfinished triggers: 1'),
  });
  await api.cancel(triggerId);
  await client.schedules.put('digest', { everySeconds: 3600, pull: true });
  await client.schedules.pause('digest');
  expect(await remove()).toMatchObject({
    code: 'caller_in_use',
    detail: expect.stringContaining('schedules'),
  });
  await client.schedules.delete('digest');

  expect(await remove()).toEqual({ id, status: 'deleted' });
  expect((await remove()).code).toBe('caller_not_found');
  await admin.putCaller(id);
  expect((await api.call('GET', '/v1/whoami')).status).toBe(401);
});
