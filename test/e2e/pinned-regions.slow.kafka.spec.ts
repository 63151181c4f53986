import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Tocsin } from '@tocsin/client';
import { freePort, testBrokers, uniquePrefix } from '../kafka';
import { TEST_SECRETS, TOCSIN_BIN } from '../support/tocsin-process';
import { kafkaAt } from './support/back-ends';
import { KafkaUser, messageOf } from './support/kafka-user';
import { PARTITIONS, sharedSite } from './support/site';

const US_KEY = 'the-key-of-the-other-region';
const TRACE_ID = '1'.repeat(32);
const site = sharedSite();
const user = new KafkaUser();
const prefix = uniquePrefix();
let eu, us, usApi, stranger, receiver;

/** `eu` is the region that is called. `far` has another region secret, and `gone` does not run. */
beforeAll(async () => {
  const prepare = (name, log, env) =>
    site.prepare({
      args: ['dev', ...log, '--region', name],
      env: { TOCSIN_REGION_SECRET: 'the secret of all regions', ...env },
    });
  const ownSecrets = {
    TOCSIN_API_KEY: US_KEY,
    TOCSIN_ADMIN_KEY: `admin-${US_KEY}`,
    TOCSIN_CLUSTER_SECRET: `cluster-${US_KEY}`,
  };
  [eu, us, stranger, receiver] = await Promise.all([
    prepare('eu', kafkaAt(testBrokers(), prefix), {}),
    prepare('us', kafkaAt(testBrokers()), ownSecrets),
    prepare('far', ['--embedded'], { TOCSIN_REGION_SECRET: 'quite another secret' }),
    site.receiver(),
  ]);
  const peers = `us=${us.tocsin.url},far=${stranger.tocsin.url},gone=http://127.0.0.1:${await freePort()}`;
  await Promise.all([eu, us, stranger].map(({ tocsin }) => tocsin.start(['--peers', peers])));
  usApi = site.caller(us.tocsin, US_KEY);
  await Promise.all([eu.tocsin.serving(PARTITIONS), us.tocsin.serving(PARTITIONS)]);
});

const later = (fields) => ({ callbackUrl: receiver.url, delaySeconds: 3600, ...fields });
const byKey = (api, key) => api.decided(() => api.call('GET', `/v1/triggers/by-key/${key}`));
const clientOf = (region) =>
  new Tocsin({ url: eu.tocsin.url, apiKey: TEST_SECRETS.TOCSIN_API_KEY, region });

it('has the other region fire a trigger once, with its bytes and its trace', async () => {
  const payload = '{"id": 9007199254740993,  "é":1.0}';
  const body = `{"region":"us","callbackUrl":"${receiver.url}","delaySeconds":0,"bodyFormat":"raw","payload":${payload}}`;
  const headers = { 'idempotency-key': 'once', traceparent: `00-${TRACE_ID}-${'2'.repeat(16)}-01` };
  const send = () => eu.api.decided(() => eu.api.call('POST', '/v1/triggers', body, headers));
  const { triggerId } = (await send()).json;
  expect(await send()).toMatchObject({
    status: 200,
    headers: { 'tocsin-region': 'us', 'idempotent-replayed': 'true' },
    json: { triggerId, region: 'us' },
  });
  const arrival = await receiver.arrivals.find((each) => each.triggerId === triggerId);
  expect(String(arrival.body)).toBe(payload);
  expect(arrival.headers.traceparent).toContain(TRACE_ID);
  expect((await usApi.find(triggerId)).status).toBe(200);
  expect((await eu.api.find(triggerId)).status).toBe(404);
});

it('puts, reads, changes, lists and cancels there', async () => {
  const { triggers } = clientOf('us');
  const key = 'hold/7 é?';
  const answers = [
    await triggers.put(key, later()),
    await triggers.get({ key }),
    await triggers.update({ key }, { priority: 3 }),
    await triggers.cancel({ key }),
  ];
  const { triggerId } = answers[0];
  expect(answers).toMatchObject(Array(4).fill({ triggerId, region: 'us' }));
  expect(await usApi.read(triggerId)).toMatchObject({ key, status: 'cancelled', priority: 3 });
  const list = await eu.api.decided(() => eu.api.call('GET', '/v1/triggers?limit=1&region=us'));
  expect(list).toMatchObject({ status: 200, headers: { 'tocsin-region': 'us' } });
});

it("applies the other region's settings, which the admin can make from here", async () => {
  const admin = site.admin(eu.tocsin);
  const shop = site.caller(eu.tocsin, await admin.createCaller('shop'));
  expect((await shop.register(later({ region: 'us' }))).json.code).toBe('caller_not_found');
  const settings = { allowedUrls: ['https://us.shop.example'] };
  await admin.call('PUT', '/v1/admin/callers/shop?region=us', settings);
  expect((await shop.register(later({ region: 'us' }))).json.code).toBe('url_not_allowed');
  await shop.add(later({ region: 'us', callbackUrl: 'https://us.shop.example' }));
});

it('answers a long poll with a job of the other region', async () => {
  const call = (action, body) => eu.api.call('POST', `/v1/queues/mail/${action}?region=us`, body);
  const pulled = eu.api.decided(() => call('pull', { waitSeconds: 30 }));
  const { triggerId } = await usApi.add({ pull: true, queue: 'mail', delaySeconds: 0.3 });
  const [job] = (await pulled).json.items;
  await call('ack', { receipts: [job.receipt] });
  expect((await usApi.ended(triggerId)).status).toBe('delivered');
});

it.each([
  ['gone', /cannot be reached \(ECONNREFUSED\)\. Nothing was stored/],
  ['far', /same TOCSIN_REGION_SECRET.* Nothing was stored/],
])('answers 503 for %s, and stores nothing', async (region, detail) => {
  expect(await eu.api.register(later({ region, key: region }))).toMatchObject({
    status: 503,
    headers: { 'retry-after': '1' },
    json: { detail: expect.stringMatching(detail) },
  });
  for (const api of [eu.api, usApi, stranger.api]) {
    expect((await byKey(api, region)).status).toBe(404);
  }
});

it('takes a record of the intake only for its own region', async () => {
  const rejections = await user.rejections(prefix);
  const record = (region) =>
    messageOf({ type: 'register', caller: 'dev', ...later({ region, key: `for-${region}` }) });
  await user.send(`${prefix}requests`, [record('us'), record('eu')]);
  const { problem } = await rejections.find(({ key }) => key === 'for-us');
  expect(problem.detail).toContain('Write it to the Kafka of us');
  await user.drained(`${prefix}intake`, `${prefix}requests`);
  expect((await byKey(eu.api, 'for-eu')).status).toBe(200);
  expect((await byKey(eu.api, 'for-us')).status).toBe(404);
});

it('follows --region and a region column on the command line, but not TOCSIN_REGION', async () => {
  const env = { ...TEST_SECRETS, TOCSIN_URL: eu.tocsin.url, TOCSIN_REGION: 'gone' };
  const run = async (...words) => {
    const command = [TOCSIN_BIN, 'triggers', ...words, '--json'];
    return JSON.parse((await promisify(execFile)(process.execPath, command, { env })).stdout);
  };
  const file = join(eu.tocsin.dataDir, 'rows.csv');
  const rows = [`${receiver.url},3600,row-1,us`, `${receiver.url},3600,row-2,`];
  await writeFile(file, ['url,delaySeconds,key,region', ...rows].join('\n'));
  expect(await run('load', file)).toMatchObject({ created: 2 });
  const after = [run('load', file), run('get', 'row-1', '--region', 'us'), run('get', 'row-2')];
  expect(await Promise.all(after)).toMatchObject([
    { created: 0, existing: 2 },
    { region: 'us' },
    { region: 'eu' },
  ]);
});
