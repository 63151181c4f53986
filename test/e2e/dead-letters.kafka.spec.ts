import { Kafka, logLevel } from 'kafkajs';
import { testBrokers, uniquePrefix } from '../kafka';
import { Watched } from '../support/watched';
import { FRAGILE_PAYLOAD, withFragilePayload } from './scenarios/delivery';
import { kafkaAt } from './support/back-ends';
import { answering, sharedSite } from './support/site';

const site = sharedSite();
let consumer;
afterAll(() => consumer?.disconnect());

async function consume(topic) {
  const messages = new Watched();
  const kafka = new Kafka({ brokers: testBrokers(), logLevel: logLevel.NOTHING });
  consumer = kafka.consumer({ groupId: `${topic}.reader`, maxWaitTimeInMs: 100 });
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({ eachMessage: async ({ message }) => messages.push(message) });
  return messages;
}

it('publishes a failed trigger on dlq, for any Kafka consumer to read', async () => {
  const prefix = uniquePrefix();
  const { api } = await site.dev(kafkaAt(testBrokers(), prefix));
  const receiver = await site.receiver(answering(503));
  const { triggerId, fireAt } = await api.add(
    withFragilePayload({
      callbackUrl: receiver.url,
      delaySeconds: 0,
      headers: { Authorization: 'Bearer receiver-token' },
      retry: { maxAttempts: 3, backoffSeconds: [0.05] },
    }),
  );

  const { key, value } = await (await consume(`${prefix}dlq`)).find(() => true, 'a dead letter');

  expect(String(key)).toBe(triggerId);
  expect(String(value)).toContain(`"payload":${FRAGILE_PAYLOAD}`);
  expect(String(value)).not.toContain('receiver-token');
  const letter = JSON.parse(value);
  expect(letter).toMatchObject({
    eventId: expect.any(String),
    type: 'TriggerDeadLettered',
    caller: 'dev',
    triggerId,
    fireAt,
    status: 'failed',
    attempts: 3,
    headers: { Authorization: '***' },
    failures: [{ statusCode: 503 }, { statusCode: 503 }, { statusCode: 503 }],
  });
  expect(letter).toMatchObject(await api.read(triggerId));
});
