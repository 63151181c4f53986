import { Kafka, logLevel } from 'kafkajs';
import { testBrokers, uniquePrefix } from '../kafka';
import { Watched } from '../support/watched';
import { FRAGILE_PAYLOAD, withFragilePayload } from './scenarios/delivery';
import { kafkaAt } from './support/back-ends';
import { idsOf } from './support/caller';
import { sharedSite } from './support/site';

const BURST = process.env.TOCSIN_TEST_SOAK === 'true' ? 50_000 : 1000;

const site = sharedSite();
const [prefix, theirs] = [uniquePrefix(), uniquePrefix()];
const [orders, small, late] = ['orders', 'small', 'late'].map((name) => theirs + name);
const messages = new Watched();
let admin, consumer, api;

const create = (topic, configEntries = []) =>
  admin.createTopics({
    waitForLeaders: false,
    topics: [{ topic, numPartitions: 3, configEntries }],
  });
const idOf = ({ headers }) => String(headers['x-trigger-id']);
const arrivalOf = ({ triggerId }) =>
  messages.find((message) => idOf(message) === triggerId, triggerId);

beforeAll(async () => {
  const kafka = new Kafka({ brokers: testBrokers(), logLevel: logLevel.NOTHING });
  admin = kafka.admin();
  await create(orders, [{ name: 'message.timestamp.type', value: 'LogAppendTime' }]);
  await create(small, [{ name: 'max.message.bytes', value: '1000' }]);
  ({ api } = await site.dev(kafkaAt(testBrokers(), prefix)));
  consumer = kafka.consumer({ groupId: `${theirs}reader`, maxWaitTimeInMs: 100 });
  await consumer.subscribe({ topic: orders, fromBeginning: true });
  await consumer.run({
    eachMessage: async ({ message, partition }) => messages.push({ ...message, partition }),
  });
});
afterAll(() => Promise.all([consumer?.disconnect(), admin?.disconnect()]));

describe('a trigger with a Kafka target', () => {
  it('reaches a consumer byte for byte, and not early', async () => {
    const kafka = { topic: orders, key: 'hold-7', headers: { trace: 'secret é' } };
    const accepted = await api.add(withFragilePayload({ kafka, key: 'mine', delaySeconds: 1 }));

    const { key, value, headers, timestamp, partition } = await arrivalOf(accepted);

    expect([key, value].map(String)).toEqual(['hold-7', FRAGILE_PAYLOAD]);
    // Where Kafka's Java client puts that key among three partitions.
    expect(partition).toBe(1);
    expect(Number(timestamp)).toBeGreaterThanOrEqual(Date.parse(accepted.fireAt));
    expect(
      Object.fromEntries(Object.entries(headers).map(([name, text]) => [name, String(text)])),
    ).toEqual({
      trace: 'secret é',
      'x-trigger-id': accepted.triggerId,
      'x-trigger-attempt': '1',
      'x-trigger-scheduled-at': accepted.fireAt,
      'x-trigger-key': 'mine',
    });
    expect(await api.ended(accepted.triggerId)).toMatchObject({ status: 'delivered', attempts: 1 });
  });

  it('is published once, in a burst', async () => {
    const trigger = { kafka: { topic: orders }, payload: 'burst', delaySeconds: 0 };
    const accepted = [];
    while (accepted.length < BURST) accepted.push(...(await api.addAll(Array(1000).fill(trigger))));
    const missing = new Set(idsOf(accepted));

    await messages.find(
      (message) => missing.delete(idOf(message)) && missing.size === 0,
      'the burst',
    );
    await arrivalOf(await api.add({ kafka: { topic: orders }, delaySeconds: 0.2 }));

    expect(messages.items.filter(({ value }) => String(value) === '"burst"')).toHaveLength(BURST);
  });

  it('is retried until its topic has been created by someone else', async () => {
    const retry = { maxAttempts: 15, backoffSeconds: [0.5, 1, 2] };
    const { triggerId } = await api.add({ kafka: { topic: late }, delaySeconds: 0, retry });

    const { lastError } = await api.readWhen(triggerId, ({ failures }) => failures.length > 0);
    expect(lastError).toContain(`The topic ${late} does not exist`);
    expect(await create(late)).toBe(true);

    expect(await api.ended(triggerId)).toMatchObject({ status: 'delivered' });
  });

  it('is dead-lettered alone when it is too large for its topic', async () => {
    const usual = {
      kafka: { topic: small, key: 'k' },
      delaySeconds: 0.2,
      retry: { maxAttempts: 2, backoffSeconds: [0.05] },
    };
    const accepted = await api.addAll(
      ['a', 'x'.repeat(1000), 'b'].map((payload) => ({ ...usual, payload })),
    );

    expect(await Promise.all(idsOf(accepted).map((id) => api.ended(id)))).toMatchObject([
      { status: 'delivered', attempts: 1 },
      { status: 'failed', attempts: 2, lastError: expect.stringContaining('max.message.bytes') },
      { status: 'delivered', attempts: 1 },
    ]);
  });

  it.each(['requests', 'journal'])("is refused for Tocsin's own topic %s", async (name) => {
    const { status, text } = await api.register({
      kafka: { topic: prefix + name },
      delaySeconds: 0,
    });
    expect([status, text]).toEqual([403, expect.stringContaining('reservedTopics')]);
  });
});
