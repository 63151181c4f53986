import { audited, counted, eventsOf, listedIds } from './support/audit';
import { kafka } from './support/back-ends';
import { idsOf } from './support/caller';
import { answering, sharedSite } from './support/site';
import { until } from './support/until';

const site = sharedSite();
const once = { maxAttempts: 1 };
const inHours = (hours) => new Date(Date.now() + hours * 3_600_000).toISOString();
const typesOf = (events) => events.map(({ type }) => type);

describe('in one process', () => {
  let tocsin;
  let admin;
  beforeAll(async () => {
    ({ tocsin } = await site.dev(kafka()));
    admin = site.admin(tocsin);
  });
  const newCaller = async (id, settings) =>
    site.caller(tocsin, await admin.createCaller(id, settings));

  it.concurrent('tells the story of a trigger, with what the receiver said as text', async () => {
    const api = await newCaller('story');
    const said = Buffer.concat([Buffer.from('<b>no\0'), Buffer.from([0xff])]);
    const receiver = await site.receiver(({ headers }, response) =>
      headers['x-trigger-attempt'] === '1' ? response.writeHead(503).end(said) : response.end(),
    );
    const retry = { backoffSeconds: [0.05] };
    const { triggerId } = await api.add({ callbackUrl: receiver.url, delaySeconds: 3600, retry });
    await api.decided(() => api.call('PATCH', `/v1/triggers/${triggerId}`, { delaySeconds: 0 }));
    const stats = await counted(api, { delivered: 1 });

    const attempt = { durationMs: expect.any(Number), latenessMs: expect.any(Number) };
    expect(await eventsOf(api, triggerId)).toMatchObject([
      { type: 'TriggerRegistered' },
      { type: 'TriggerUpdated', isReplacement: false },
      { type: 'TriggerFired', attempt: 1 },
      {
        type: 'TriggerRetried',
        attempt: 1,
        statusCode: 503,
        response: '<b>no\0\ufffd',
        ...attempt,
      },
      { type: 'TriggerFired', attempt: 2 },
      { type: 'TriggerDelivered', attempt: 2, statusCode: 200, ...attempt },
    ]);
    expect(stats.totals).toMatchObject({ registered: 1, attempts: 2, retried: 1, delivered: 1 });
    expect(stats.totals.lateness.maxMs).toBeGreaterThanOrEqual(stats.totals.lateness.p50Ms);
    const stranger = await newCaller('stranger');
    expect((await stranger.call('GET', `/v1/triggers/${triggerId}/events`)).status).toBe(404);
    expect(await listedIds(stranger, '/v1/triggers?')).toEqual([]);
  });

  it.concurrent('lists by filter in pages, and counts what falls due', async () => {
    const api = await newCaller('lists');
    const callbackUrl = 'http://127.0.0.1:9/never';
    const added = await api.addAll(
      Array.from({ length: 30 }, (_, index) => ({
        callbackUrl,
        fireAt: inHours(2 + index / 100),
        tags: index % 2 === 0 ? ['<even> & "more"'] : [],
        queue: index % 3 === 0 ? 'thirds' : 'default',
      })),
    );
    const ids = idsOf(added);
    await api.decided(() => api.cancel(ids[4]));
    const { upcoming } = await counted(api, { pending: 29, cancelled: 1 });

    const list = (query) => listedIds(api, `/v1/triggers?limit=4&${query}`);
    const tag = `tag=${encodeURIComponent('<even> & "more"')}`;
    const every = (step) => ids.filter((_, index) => index % step === 0);
    expect(await list('')).toEqual(ids);
    expect(await list('order=desc')).toEqual(ids.toReversed());
    expect(await list(tag)).toEqual(every(2));
    expect(await list(`${tag}&queue=thirds`)).toEqual(every(6));
    expect(await list('status=cancelled')).toEqual([ids[4]]);
    expect(await list(`from=${added[3].fireAt}&to=${added[9].fireAt}`)).toEqual(ids.slice(3, 10));
    expect(upcoming.hours.reduce((sum, { count }) => sum + count, 0)).toBe(29);
    expect(Date.parse(added[0].fireAt) - Date.parse(upcoming.nextAt)).toBeLessThan(1000);

    const { nextCursor } = await audited(api, '/v1/triggers?limit=1');
    for (const query of [
      `cursor=${nextCursor}&${tag}`,
      'cursor=%00',
      'status=late',
      'from=today',
    ]) {
      expect(await api.call('GET', `/v1/triggers?${query}`)).toMatchObject({ status: 400 });
    }
  });

  it.concurrent('groups dead letters, and replays one after a fix', async () => {
    const api = await newCaller('fixer');
    const [broken, working] = await Promise.all([site.receiver(answering(500)), site.receiver()]);
    const trigger = { callbackUrl: broken.url, delaySeconds: 0, retry: once };
    const [first, keyed] = idsOf(await api.addAll([trigger, { ...trigger, key: 'taken' }]));
    await counted(api, { failed: 2 });
    expect((await audited(api, '/v1/dead-letters/groups')).items).toMatchObject([
      { destination: broken.url, error: 'the receiver answered 500', count: 2 },
    ]);

    await api.add({ callbackUrl: working.url, delaySeconds: 3600, key: 'taken' });
    const replay = (triggerId) => api.call('POST', `/v1/triggers/${triggerId}/replay`);
    expect((await replay(keyed)).json).toMatchObject({ status: 409, code: 'key_in_use' });
    await api.call('PATCH', `/v1/triggers/${first}`, { callbackUrl: working.url });
    expect((await replay(first)).status).toBe(200);
    await counted(api, { failed: 1, delivered: 1 });
    expect(working.arrivalsOf(first)).toMatchObject([{ headers: { 'x-trigger-attempt': '1' } }]);
    expect((await replay(first)).json.code).toBe('not_replayable');
    expect(await listedIds(api, '/v1/dead-letters?')).toEqual([keyed]);
  });

  it.concurrent('replays by filter at a rate, after a dry run that changes nothing', async () => {
    const api = await newCaller('outage');
    const receiver = await site.receiver(answering(503));
    const trigger = { callbackUrl: receiver.url, delaySeconds: 0, retry: once };
    const ids = idsOf(await api.addAll(Array(10).fill({ ...trigger, tags: ['outage'] })));
    await api.add(trigger);
    await counted(api, { failed: 11 });
    receiver.respond = answering(200);

    const filter = { destination: receiver.url, tag: 'outage', ratePerSecond: 10 };
    const replay = async (more) =>
      (await api.call('POST', '/v1/dead-letters/replay', { ...filter, ...more })).json;
    expect(await replay({ dryRun: true })).toMatchObject({ replayed: 10, skipped: 0 });
    expect((await api.read(ids[0])).status).toBe('failed');
    expect(await replay()).toMatchObject({ replayed: 10, skipped: 0, nextCursor: null });
    await counted(api, { failed: 1, delivered: 10 });

    const { items } = await audited(api, '/v1/triggers?status=delivered');
    const [firstAt, lastAt] = [items[0], items[9]].map(({ fireAt }) => Date.parse(fireAt));
    expect(lastAt - firstAt).toBeGreaterThan(0);
    expect(lastAt - firstAt).toBeLessThanOrEqual(900);
    expect(await replay()).toMatchObject({ replayed: 0 });
  });

  it.concurrent("shows a destination's open breaker and its backlog", async () => {
    const api = await newCaller('tripped', { breaker: { openSeconds: 3600 } });
    const receiver = await site.receiver(answering(503, { 'retry-after': '3600' }));
    const trigger = { callbackUrl: receiver.url, delaySeconds: 0, retry: once };
    await api.ended((await api.add(trigger)).triggerId);
    await api.addAll([trigger, trigger, { ...trigger, delaySeconds: 3600 }]);

    const { items } = await until(
      () => audited(api, '/v1/destinations'),
      ({ items: [first] }) => first?.backlog === 2 && first.pending === 3 && first.deadLetters > 0,
    );
    expect(items).toMatchObject([
      { destination: receiver.url, breaker: 'open', pending: 3, deadLetters: 1, inFlight: 0 },
    ]);
    expect(items[0].oldestDueAt).not.toBeNull();
  });
});

it('answers across processes, fires without the audit role, and has what owners forget', async () => {
  const flags = [...kafka(), '--retention', '1s', '--standbys', '0'];
  const [{ api, tocsin }, { tocsin: first }, receiver] = await Promise.all([
    site.dev([...flags, '--roles', 'api,processor,dispatcher']),
    site.dev([...flags, '--roles', 'audit']),
    site.receiver(),
  ]);
  const trigger = { callbackUrl: receiver.url, delaySeconds: 0, payload: 'private' };
  const ids = idsOf(await api.addAll(Array(20).fill(trigger)));
  await counted(api, { delivered: 20 });
  const { tocsin: second } = await site.dev([...flags, '--roles', 'audit']);
  await until(
    async () => (await site.admin(tocsin).call('GET', '/v1/admin/cluster')).json.partitions,
    (partitions) => partitions.some(({ auditor }) => auditor === second.url),
  );
  expect(await listedIds(api, '/v1/triggers?limit=7')).toEqual(ids.toSorted());

  await Promise.all([first.stop('SIGKILL'), second.stop('SIGKILL')]);
  await api.sentinel(receiver, 0);
  expect((await api.call('GET', '/v1/stats')).json).toMatchObject({ code: 'unavailable' });
  await until(
    () => api.get(ids[0]),
    ({ status }) => status === 503,
  );

  await first.wipe();
  await first.start();
  await counted(api, { delivered: 21 });
  expect(await api.read(ids[0])).toMatchObject({ status: 'delivered', payload: 'private' });
  expect(typesOf(await eventsOf(api, ids[0]))).toEqual([
    'TriggerRegistered',
    'TriggerFired',
    'TriggerDelivered',
  ]);

  const purged = await api.call('DELETE', `/v1/triggers/${ids[0]}?purge=true`);
  expect(purged.json).toMatchObject({ status: 'delivered', purged: true });
  await counted(api, { delivered: 20 });
  expect((await api.find(ids[0])).status).toBe(404);
});

it('forgets what is past its retention, and starts again from a trimmed journal', async () => {
  const retention = ['--history-retention', '1s', '--retention', '0s'];
  const [{ api, tocsin }, receiver] = await Promise.all([
    site.dev([...kafka(), ...retention, '--snapshot-min-size', '1KiB', '--partitions', '1']),
    site.receiver(),
  ]);
  const { triggerId } = await api.add({ callbackUrl: receiver.url, delaySeconds: 3600 });
  await receiver.receive(
    idsOf(await api.addAll(Array(200).fill({ callbackUrl: receiver.url, delaySeconds: 0 }))),
  );
  await until(
    () => counted(api, { pending: 1, delivered: 0 }),
    ({ totals }) => totals.delivered === 200,
  );

  await until(
    async () => {
      await api.sentinel(receiver, 3);
      await tocsin.stop('SIGTERM');
      await tocsin.wipe();
      await tocsin.start();
      return typesOf(await eventsOf(api, triggerId));
    },
    (types) => types[0] === 'TriggerRestored',
  );
  expect(await listedIds(api, '/v1/triggers?status=pending')).toEqual([triggerId]);
});
