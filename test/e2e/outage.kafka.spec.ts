import { startKafka } from '../kafka';
import { kafkaAt } from './support/back-ends';
import { answering, sharedSite } from './support/site';
import { until } from './support/until';

const site = sharedSite();
let cluster;
beforeAll(async () => (cluster = await startKafka()));
afterAll(() => cluster?.stop());

it('refuses writes while Kafka is away, and recovers by itself', async () => {
  const flags = kafkaAt(cluster.brokers);
  const { tocsin, api } = await site.dev(flags);
  const held = [];
  const slow = await site.receiver((_, response) => held.push(response));
  const receiver = await site.receiver();
  const underWay = await api.add({ callbackUrl: slow.url, delaySeconds: 0, timeoutSeconds: 300 });
  await slow.receive([underWay.triggerId]);
  const trigger = { callbackUrl: receiver.url, delaySeconds: 2, retry: { maxAttempts: 1 } };
  const fallsDue = await api.add(trigger);

  await cluster.killBroker(0);
  slow.respond = answering(200);
  held[0].end();
  const { tocsin: latecomer } = await site.prepare({ args: ['dev', ...flags, '--roles', 'api'] });
  const [, refusals] = await Promise.all([
    latecomer.start(),
    callWhileAway(api, trigger, fallsDue.triggerId).finally(() => cluster.startBroker(0)),
  ]);

  const [register, cancel, ready, health] = refusals;
  for (const { status, headers, json } of [register, cancel]) {
    expect([status, json.code]).toEqual([503, 'unavailable']);
    expect(Number(headers['retry-after'])).toBeGreaterThan(0);
  }
  expect([ready.status, health.status]).toEqual([503, 200]);
  await until(
    () => api.call('GET', '/readyz'),
    ({ status }) => status === 200,
  );
  for (const { triggerId } of [underWay, fallsDue]) {
    expect(await api.ended(triggerId)).toMatchObject({ status: 'delivered', attempts: 1 });
  }
  expect(slow.arrivals.items).toHaveLength(1);
  await site.caller(latecomer).sentinel(receiver, 0);
  await api.sentinel(receiver, 0);
  await tocsin.logged('A Kafka broker is back');
});

async function callWhileAway(api, trigger, triggerId) {
  // A refused write may still take effect, so the cancel names a trigger that does not exist.
  const unknownId = triggerId.slice(0, -1) + (triggerId.endsWith('0') ? '1' : '0');
  const writes = await Promise.all([api.register(trigger), api.cancel(unknownId)]);
  return [...writes, await api.call('GET', '/readyz'), await api.call('GET', '/healthz')];
}
