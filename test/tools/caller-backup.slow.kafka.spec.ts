import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { Webhook } from 'standardwebhooks';
import { testBrokers, uniquePrefix } from '../kafka';
import { TEST_SECRETS, type TocsinProcess } from '../support/tocsin-process';
import { Watched } from '../support/watched';
import { Workbench } from './workbench';

const ADMIN = TEST_SECRETS.TOCSIN_ADMIN_KEY;
const OLD_SECRET = TEST_SECRETS.TOCSIN_CLUSTER_SECRET;
const NEW_SECRET = 'the-secret-of-the-new-cluster';
const SHOP = '/v1/admin/callers/shop';
const TICK = '/v1/schedules/user:42%2Ftick';
const TRACEPARENT = '00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01';

async function call(
  service: TocsinProcess,
  key: string,
  method: string,
  path: string,
  body?: object,
) {
  const headers = {
    authorization: `Bearer ${key}`,
    traceparent: TRACEPARENT,
    ...(body && { 'content-type': 'application/json' }),
  };
  const response = await fetch(service.url + path, { method, headers, body: JSON.stringify(body) });
  return { status: response.status, ...(await response.json()) };
}

const [prefix, theirs] = [uniquePrefix(), uniquePrefix()];
const [requests, events] = [`${theirs}requests`, `${theirs}events`];
const published = new Watched();
let bench: Workbench;
let admin, producer, consumer;

beforeEach(async () => {
  bench = new Workbench();
  const client = new Kafka({ brokers: testBrokers(), logLevel: logLevel.NOTHING });
  admin = client.admin();
  producer = client.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  consumer = client.consumer({ groupId: `${theirs}reader`, maxWaitTimeInMs: 100 });
  const topics = [requests, events].map((topic) => ({ topic, numPartitions: 1 }));
  await admin.createTopics({ topics, waitForLeaders: false });
  await producer.connect();
});
afterEach(async () => {
  await Promise.all([admin, producer, consumer].map((each) => each.disconnect()));
  await bench.dispose();
});

function registerOverKafka(key: string) {
  const request = { type: 'register', key, kafka: { topic: events }, delaySeconds: 0 };
  return producer.send({ topic: requests, messages: [{ value: JSON.stringify(request) }] });
}

it('moves callers, keys, queues, topics and schedules to a cluster with another secret, and undoes nothing', async () => {
  const [receiver, ticks] = [await bench.receiver(), await bench.receiver()];
  const old = await bench.service(['serve', '--embedded']);
  await call(old, ADMIN, 'PUT', SHOP, {
    allowedUrls: [receiver.url, ticks.url],
    allowPrivateNetworks: true,
    allowedTopics: [events],
    intakeTopics: [requests],
  });
  const { apiKey, keyId } = await call(old, ADMIN, 'POST', `${SHOP}/keys`);
  const { signingSecret } = await call(old, ADMIN, 'GET', `${SHOP}/signing-secret`);
  await call(old, apiKey, 'PUT', '/v1/queues/mail', { paused: true });
  const tick = {
    callbackUrl: ticks.url,
    everySeconds: 1,
    catchUp: 'all',
    headers: { 'X-Token': 'open sesame' },
  };
  const { createdAt } = await call(old, apiKey, 'PUT', TICK, tick);
  const { triggerId } = await call(old, apiKey, 'POST', '/v1/triggers', {
    callbackUrl: receiver.url,
    delaySeconds: 0,
    queue: 'mail',
    priority: 7,
    headers: { 'X-Token': 'open sesame' },
  });
  await call(old, apiKey, 'PUT', '/v1/triggers/by-key/cart%2F7', {
    kafka: { topic: events, key: '7', headers: { token: 'open sésame' } },
    delaySeconds: 3600,
    tags: ['carts'],
  });
  await ticks.arrivals.find(() => true);
  await old.stop('SIGTERM');

  bench.environment = {};
  const file = await bench.output(['export', '--embedded', '--data-dir', old.dataDir]);
  for (const secret of [apiKey, signingSecret, 'open s']) expect(file).not.toContain(secret);

  const kafka = ['--kafka', testBrokers().join(), '--topic-prefix', prefix, '--partitions', '2'];
  const importWith = (current: string, previous = '') => {
    bench.environment = {
      TOCSIN_CLUSTER_SECRET: current,
      TOCSIN_PREVIOUS_CLUSTER_SECRETS: previous,
    };
    return bench.run(['import', '-', ...kafka], file);
  };
  expect((await importWith(NEW_SECRET)).stderr).toMatch(/export has values sealed.*Nothing was/s);

  await registerOverKafka('before');
  const groupId = `${prefix}intake.${requests}`;
  expect(await importWith(NEW_SECRET, OLD_SECRET)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`the group ${groupId} has no offsets`),
  });
  await admin.setOffsets({ groupId, topic: requests, partitions: [{ partition: 0, offset: '1' }] });
  expect((await importWith(NEW_SECRET, OLD_SECRET)).code).toBe(0);
  expect((await importWith(OLD_SECRET)).stderr).toContain('does not use the cluster secret');

  await expect(bench.service(['serve', ...kafka])).rejects.toThrow(
    'This cluster has values sealed',
  );
  const fresh = await bench.service(['serve', ...kafka], { TOCSIN_CLUSTER_SECRET: NEW_SECRET });
  await fresh.serving(2);
  expect(await call(fresh, apiKey, 'GET', `/v1/triggers/${triggerId}`)).toMatchObject({
    status: 'pending',
    queue: 'mail',
    priority: 7,
  });
  expect((await call(fresh, apiKey, 'GET', '/v1/queues')).items).toMatchObject([{ paused: true }]);
  await call(fresh, apiKey, 'PATCH', '/v1/queues/mail', { paused: false });
  await receiver.receive([triggerId]);
  const [{ headers, body }] = receiver.arrivalsOf(triggerId);
  expect(headers).toMatchObject({ 'x-token': 'open sesame', traceparent: TRACEPARENT });
  expect(() => new Webhook(signingSecret).verify(body, headers)).not.toThrow();

  await consumer.subscribe({ topic: events, fromBeginning: true });
  await consumer.run({ eachMessage: async ({ message }) => published.push(message) });
  const arrivalOf = (key) => published.find(({ headers }) => `${headers['x-trigger-key']}` === key);
  const byKey = (method, key, body?) =>
    call(fresh, apiKey, method, `/v1/triggers/by-key/${key}`, body);
  expect(await byKey('GET', 'cart%2F7')).toMatchObject({ status: 'pending', tags: ['carts'] });
  await byKey('PATCH', 'cart%2F7', { delaySeconds: 0 });
  const record = await arrivalOf('cart/7');
  expect([record.key, record.headers.token, record.headers.traceparent].map(String)).toEqual([
    '7',
    'open sésame',
    TRACEPARENT,
  ]);
  await registerOverKafka('after');
  await arrivalOf('after');
  expect((await byKey('GET', 'before')).code).toBe('trigger_not_found');

  expect(await call(fresh, apiKey, 'PUT', TICK, tick)).toMatchObject({ updatedAt: createdAt });

  await call(fresh, ADMIN, 'DELETE', `${SHOP}/keys/${keyId}`);
  expect(await importWith(NEW_SECRET, OLD_SECRET)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('has this caller already'),
  });
  expect((await call(fresh, apiKey, 'GET', '/v1/queues')).status).toBe(401);

  // The schedule ran on the old cluster, stood still, and went on through the second import.
  const slotCount = Math.ceil((Date.now() - Date.parse(createdAt)) / 1000) + 1;
  for (let slot = 1; slot <= slotCount; slot++) {
    const slotAt = new Date(Date.parse(createdAt) + slot * 1000).toISOString();
    const run = await ticks.arrivals.find(
      ({ headers }) => headers['x-trigger-scheduled-at'] === slotAt,
      `the run of ${slotAt}`,
    );
    expect(run.headers).toMatchObject({
      'x-schedule-name': 'user:42/tick',
      'x-token': 'open sesame',
    });
    expect(run.headers).not.toHaveProperty('traceparent');
  }
  const distinct = (name) => new Set(ticks.arrivals.items.map(({ headers }) => headers[name])).size;
  expect(distinct('x-trigger-id')).toBe(distinct('x-trigger-scheduled-at'));
}, 120_000);
