import { Link } from '../chaos/link';
import { startKafka, testBrokers } from '../kafka';
import { TEST_SECRETS } from '../support/tocsin-process';
import { Workbench } from '../tools/workbench';
import { kafkaAt } from './support/back-ends';
import { nameOf, schedulePath, slotOf, wholeSecondIn } from './support/schedules';
import { PARTITIONS, sharedSite } from './support/site';
import { until } from './support/until';

const COUNT = 1000;
const TIMEOUT_MS = 6000;
const IS_SOAK = process.env.TOCSIN_TEST_SOAK === 'true';
const NAMES = Array.from({ length: COUNT }, (_, index) => `tick-${index}`);
const regions = ['eu', 'us'];

const site = sharedSite();
const bench = new Workbench();
afterAll(() => bench.dispose());
let kafka, link, receiver, eu, us, startAt;
/** The ids that came for each slot of each schedule. */
const runs = new Map();
const completeSlots = new Map();

beforeAll(async () => {
  kafka = await startKafka();
  site.afterwards(() => kafka.stop());
  const flags = [kafkaAt(kafka.brokers), kafkaAt(testBrokers())].map((each) => ['dev', ...each]);
  [eu, us] = await Promise.all(
    regions.map((region, index) =>
      site.prepare({
        args: flags[index],
        env: {
          TOCSIN_REGION_SECRET: 'shared-by-the-regions',
          TOCSIN_CLUSTER_SECRET: `only-for-the-region-${region}`,
        },
      }),
    ),
  );
  link = await Link.open([eu.tocsin.port, us.tocsin.port]);
  site.afterwards(async () => link.close());
  const peers = [eu, us].map(
    ({ tocsin }, index) => `${regions[index]}=http://127.0.0.1:${link.proxyPorts[tocsin.port]}`,
  );
  for (const [index, each] of [eu, us].entries())
    each.start = (...more) =>
      each.tocsin.start([
        '--region',
        regions[index],
        '--region-timeout',
        `${TIMEOUT_MS}ms`,
        '--peers',
        peers.join(),
        ...more,
      ]);
  await Promise.all(
    [eu, us].map((each) => each.start().then((tocsin) => tocsin.serving(PARTITIONS))),
  );

  receiver = await site.receiver((arrival, response) => {
    response.end();
    if (arrival.path !== '/tick') return;
    const [slotAt, key] = [slotOf(arrival), `${nameOf(arrival)} ${slotOf(arrival)}`];
    if (!runs.has(key)) completeSlots.set(slotAt, (completeSlots.get(slotAt) ?? 0) + 1);
    runs.set(key, [...(runs.get(key) ?? []), arrival]);
  });
});

const put = ({ api }, name, fields) =>
  api.decided(() => api.call('PUT', schedulePath(name), { regions, ...fields }));
const read = async ({ api }, name) =>
  (await api.decided(() => api.call('GET', schedulePath(name)))).json;
const clusterOf = async ({ tocsin }) =>
  (await site.admin(tocsin).call('GET', '/v1/admin/cluster')).json;
const activeIn = (region, name) =>
  until(
    async () => (await clusterOf(region)).globalSchedules ?? [],
    (groups) =>
      groups.every(({ active }) => active === name) &&
      groups.some(({ schedules }) => schedules >= COUNT),
  );
/** Resolves once every schedule's run has come for every slot up to this moment. */
const allThrough = (moment) =>
  until(
    async () =>
      Array.from(
        { length: (moment - startAt) / 1000 + 1 },
        (_, index) => completeSlots.get(startAt + index * 1000) ?? 0,
      ),
    (counts) => counts.every((count) => count === COUNT),
  );
const repeatsBetween = (from, to) =>
  [...runs.values()].filter(
    (some) => some.length > 1 && slotOf(some[0]) >= from && slotOf(some[0]) <= to,
  ).length;

/** Both agree that eu is active, us makes no attempt, and nothing is repeated. */
async function expectHealed() {
  await Promise.all([activeIn(eu, 'eu'), activeIn(us, 'eu')]);
  const from = wholeSecondIn(1000);
  await allThrough(from);
  await until(
    () => us.api.metric('tocsin_leases_open'),
    (open) => open === 0,
  );
  const attempts = () => us.api.metric('tocsin_attempts_total{outcome="delivered"}');
  const before = await attempts();
  await allThrough(from + 2000);
  expect([await attempts(), repeatsBetween(from, Infinity)]).toEqual([before, 0]);
  expect(
    [...runs.values()].filter((some) =>
      some.some(({ triggerId }) => triggerId !== some[0].triggerId),
    ),
  ).toEqual([]);
}

/** Returns the period in which us ran alone. */
async function expectTakeover(fault) {
  const struckAt = Date.now();
  const slotAt = wholeSecondIn(1000);
  const first = await receiver.arrivals.find(
    (arrival) => arrival.path === '/tick' && slotOf(arrival) >= slotAt,
    'a run from us',
  );
  await allThrough(slotAt + 2000);
  expect(first.headers['x-token']).toBe('sealed');
  if (IS_SOAK)
    console.log(
      `The standby fired ${first.at - struckAt} ms after ${fault}, with a time-out of ${TIMEOUT_MS} ms.`,
    );
  return [slotAt, slotAt + 2000];
}

it('reports at the put what the standby would refuse', async () => {
  const fields = { everySeconds: 3600, callbackUrl: 'https://shop.example/a' };
  const key = await site.admin(eu.tocsin).createCaller('shop');
  const shop = { api: site.caller(eu.tocsin, key) };
  const refusal = async (...call) => (await put(...call)).json;
  expect(await refusal(shop, 'a', fields)).toMatchObject({
    status: 403,
    detail: expect.stringMatching(/region us .* no such caller/),
  });
  await site.admin(us.tocsin).putCaller('shop', { allowedUrls: ['https://bank.example'] });
  expect(await refusal(shop, 'a', fields)).toMatchObject({
    code: 'url_not_allowed',
    detail: expect.stringContaining('region us'),
  });
  await site.admin(us.tocsin).putCaller('shop');
  expect((await refusal(shop, 'a', fields)).warnings).toMatchObject([
    { code: 'region_signs_differently' },
  ]);

  expect(await refusal(eu, 'a', { ...fields, regions: ['eu', 'mars'] })).toMatchObject({
    code: 'unknown_region',
    detail: expect.stringContaining('eu, us'),
  });
  expect((await refusal(eu, 'a', { ...fields, regions: ['us'] })).code).toBe('invalid_field');
  await put(us, 'local', { ...fields, regions: null });
  expect((await refusal(eu, 'local', fields)).code).toBe('change_conflicts');
});

it('runs 1,000 one-second schedules in their primary alone, and hands them over and back with no repeat', async () => {
  startAt = wholeSecondIn(5000);
  const usual = {
    regions,
    everySeconds: 1,
    startAt: new Date(startAt),
    catchUp: 'all',
    callbackUrl: `${receiver.url}/tick`,
    headers: { 'X-Token': 'sealed' },
  };
  const results = await site
    .client(eu.tocsin)
    .schedules.putMany(NAMES.map((name) => ({ name, ...usual })));
  expect(results.filter(({ ok, warnings }) => !ok || warnings)).toEqual([]);
  await expectHealed();

  const reversed = await put(us, NAMES[0], { ...usual, regions: ['us', 'eu'] });
  expect(reversed.json).toMatchObject({
    code: 'change_conflicts',
    detail: expect.stringContaining('region that runs it'),
  });

  bench.environment = { ...TEST_SECRETS, TOCSIN_URL: eu.tocsin.url };
  expect(await bench.output(['cluster', 'hand-over'])).toMatch(
    /eu +here, standing down[^]*eu, us +us\n/,
  );
  await activeIn(us, 'us');
  await allThrough(wholeSecondIn(1000));
  expect(await us.api.metric('tocsin_global_schedules{duty="standing_in"}')).toBeGreaterThanOrEqual(
    COUNT,
  );
  await bench.output(['cluster', 'take-back']);
  await expectHealed();
  expect(repeatsBetween(0, Infinity)).toBe(0);
});

it("loses no slot when the primary's processes are killed, and keeps what was changed meanwhile", async () => {
  const fields = { everySeconds: 3600, callbackUrl: receiver.url };
  for (const name of ['changed', 'paused', 'deleted']) await put(eu, name, fields);
  await until(
    () => Promise.all(['changed', 'paused', 'deleted'].map((name) => read(us, name))),
    (all) => all.every(({ name }) => name),
  );

  await eu.tocsin.stop('SIGKILL');
  const alone = await expectTakeover('the kill of the processes');
  expect((await put(us, 'changed', { ...fields, everySeconds: 7200 })).json.warnings).toMatchObject(
    [{ code: 'region_not_checked' }],
  );
  await us.api.call('POST', `${schedulePath('paused')}/pause`);
  await us.api.call('DELETE', schedulePath('deleted'));
  expect((await clusterOf(us)).regions).toMatchObject([
    { name: 'us', status: 'here' },
    { name: 'eu', status: 'away' },
  ]);
  expect(await us.api.metric('tocsin_region_away_partitions{peer="eu"}')).toBe(PARTITIONS);

  await eu.start();
  await expectHealed();
  expect(repeatsBetween(...alone)).toBe(0);
  for (const region of [eu, us]) {
    const found = await Promise.all(
      ['changed', 'paused', 'deleted'].map((name) => read(region, name)),
    );
    expect(found).toMatchObject([
      { everySeconds: 7200 },
      { status: 'paused' },
      { code: 'schedule_not_found' },
    ]);
  }
});

it("loses no slot when only the primary's Kafka is killed", async () => {
  await kafka.killBroker(0);
  const alone = await expectTakeover('the kill of Kafka');
  await kafka.startBroker(0);
  await expectHealed();
  expect(repeatsBetween(...alone)).toBe(0);
});

it('fires in both while the link is cut, under the same ids, and then joins a change in one with a pause in the other', async () => {
  const cutAt = Date.now();
  link.silence();
  await Promise.all([
    eu.api.call('PATCH', schedulePath('changed'), { everySeconds: 600 }),
    us.api.call('POST', `${schedulePath('changed')}/pause`),
  ]);
  await until(
    async () => repeatsBetween(cutAt, Infinity),
    (count) => count >= COUNT,
  );
  link.heal();
  await expectHealed();
  for (const region of [eu, us])
    expect(await read(region, 'changed')).toMatchObject({ everySeconds: 600, status: 'paused' });
  expect([eu, us].flatMap(({ tocsin }) => tocsin.log.items.filter((line) => line.alarm))).toEqual(
    [],
  );
});

it('stands in for a primary whose processors run with no dispatcher', async () => {
  await eu.tocsin.stop('SIGTERM');
  await eu.start('--roles', 'api,processor');
  await eu.tocsin.logged('Serving the partition');
  await until(
    () => eu.api.metric('tocsin_leases_open'),
    (open) => open > 0,
  );
  await allThrough(wholeSecondIn(1000));
  expect(await us.api.metric('tocsin_global_schedules{duty="standing_in"}')).toBeGreaterThanOrEqual(
    COUNT,
  );
});

it('runs the schedules that it stood by for, once it is no longer a region', async () => {
  await Promise.all([eu, us].map(({ tocsin }) => tocsin.stop('SIGTERM')));
  const slotAt = wholeSecondIn(1000);
  await eu.tocsin.start();
  await allThrough(slotAt);
  expect((await clusterOf(eu)).regions).toBeUndefined();
});
