import { testBrokers, uniquePrefix } from '../kafka';
import { kafkaAt } from './support/back-ends';
import { bystandersUntil, latenessOf } from './support/bystanders';
import { idsOf } from './support/caller';
import { nameOf } from './support/schedules';
import { sharedSite } from './support/site';
import { until } from './support/until';

const TRIGGERS = 100_000;
const SCHEDULES = 1000;
const site = sharedSite();

it('moves 100,000 triggers and 1,000 schedules to a new host across a failover', async () => {
  const flags = kafkaAt(testBrokers(), uniquePrefix());
  const [survivor, victim] = await Promise.all([
    site.dev(flags),
    site.dev([...flags, '--roles', 'processor']),
  ]);
  const [oldHost, newHost] = await Promise.all([site.receiver(), site.receiver()]);
  const { api, tocsin } = survivor;
  const admin = site.admin(tocsin);
  const owners = await until(
    async () =>
      (await admin.call('GET', '/v1/admin/cluster')).json.partitions.map(({ owner }) => owner),
    (owners) => [tocsin, victim.tocsin].every(({ url }) => owners.includes(url)),
  );
  const other = site.caller(tocsin, await admin.createCaller('other'));
  const client = site.client(tocsin);

  // All are due, and only the queue's rate holds them back, so some are in flight throughout.
  await client.queues.update('mail', { ratePerSecond: 50 });
  const usual = {
    callbackUrl: `${oldHost.url}/v1/mail?x=1`,
    headers: { 'X-Token': 'sealed' },
    queue: 'mail',
  };
  const ids = [];
  while (ids.length < TRIGGERS)
    ids.push(...idsOf(await api.addAll(Array(1000).fill({ ...usual, delaySeconds: 0 }))));
  const names = Array.from({ length: SCHEDULES }, (_, index) => `digest-${index}`);
  await client.schedules.putMany(
    names.map((name) => ({ ...usual, name, everySeconds: 10, catchUp: 'latest' })),
  );
  await oldHost.arrivals.find(() => true, 'the first trigger');

  const move = { from: oldHost.url, to: `${newHost.url}/v2` };
  const answered = new AbortController();
  const standingBy = bystandersUntil(answered.signal, other, oldHost);
  const startedAt = Date.now();
  const moving = api.call('POST', '/v1/triggers/retarget', move);
  // The first arrival at the new host shows that the job is under way.
  await newHost.arrivals.find(() => true, 'the first moved trigger');
  const killedAt = Date.now();
  await victim.tocsin.stop('SIGKILL');
  const { status, json } = await moving;
  const answeredAt = Date.now();
  answered.abort();
  const lateness = await latenessOf(await standingBy, oldHost);
  expect(status).toBe(200);
  expect(json.schedules).toBe(SCHEDULES);
  await tocsin.serving(2);

  await client.queues.update('mail', { ratePerSecond: null });
  const wentToOld = new Set(oldHost.arrivals.items.map(({ triggerId }) => triggerId));
  const waiting = new Set(names);
  await Promise.all([
    newHost.receive(
      ids.filter((id) => !wentToOld.has(id)),
      120_000,
    ),
    newHost.arrivals.find(
      (arrival) => waiting.delete(nameOf(arrival)) && waiting.size === 0,
      'a run of each schedule',
      120_000,
    ),
  ]);

  expect(json.triggers).toBeGreaterThanOrEqual(TRIGGERS - wentToOld.size);
  const shapes = new Set(
    newHost.arrivals.items.map(({ path, headers }) => `${path} ${headers['x-token']}`),
  );
  expect([...shapes]).toEqual(['/v2/v1/mail?x=1 sealed']);
  // An attempt that was issued before the answer may arrive after it, so the timeline decides.
  for (const { triggerId, path, at } of oldHost.arrivals.items) {
    if (at < answeredAt || path === '/') continue;
    const events = await until(
      () => client.triggers.history(triggerId),
      ({ length }) => length > 1,
    );
    expect(Date.parse(events.find(({ type }) => type === 'TriggerFired').at)).toBeLessThan(
      answeredAt,
    );
  }
  // The survivor took over a partition in which the job had not ended.
  const tookOver = tocsin.log.items.findLast(({ message }) => message === 'Serving the partition');
  expect(Date.parse(tookOver.time)).toBeGreaterThan(killedAt);
  expect(Date.parse(tookOver.time)).toBeLessThan(answeredAt);
  if (process.env.TOCSIN_TEST_SOAK !== 'true') return;

  const killed = owners.indexOf(victim.tocsin.url);
  console.log(
    `${JSON.stringify(json)} after ${answeredAt - startedAt} ms.\n` +
      `Bystanders where the owner stayed: ${lateness[1 - killed]}.\n` +
      `Bystanders where it was killed: ${lateness[killed]}.`,
  );
});
