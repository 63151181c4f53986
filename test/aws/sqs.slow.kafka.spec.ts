import {
  CreateQueueCommand,
  DeleteMessageCommand,
  ReceiveMessageCommand,
  SQSClient,
} from '@aws-sdk/client-sqs';
import { FRAGILE_PAYLOAD, withFragilePayload } from '../e2e/scenarios/delivery';
import { kafka } from '../e2e/support/back-ends';
import { idsOf } from '../e2e/support/caller';
import { PARTITIONS, sharedSite } from '../e2e/support/site';
import { startElasticMq } from './elasticmq';

const KEYS = { AWS_ACCESS_KEY_ID: 'test', AWS_SECRET_ACCESS_KEY: 'test' };
const site = sharedSite();
let api, tocsin, sqs, server;

beforeAll(async () => {
  [server, { api, tocsin }] = await Promise.all([
    startElasticMq(),
    site.dev(kafka(), { env: KEYS }),
  ]);
  const credentials = { accessKeyId: 'test', secretAccessKey: 'test' };
  sqs = new SQSClient({ endpoint: server.url, region: 'us-east-1', credentials });
  await tocsin.serving(PARTITIONS);
});
afterAll(async () => {
  sqs?.destroy();
  await server?.stop();
});

async function create(QueueName, Attributes) {
  return (await sqs.send(new CreateQueueCommand({ QueueName, Attributes }))).QueueUrl;
}

async function receive(QueueUrl, count) {
  const all = { MessageAttributeNames: ['All'], MessageSystemAttributeNames: ['All'] };
  const messages = [];
  while (messages.length < count) {
    const order = { QueueUrl, WaitTimeSeconds: 20, MaxNumberOfMessages: 10, ...all };
    const { Messages } = await sqs.send(new ReceiveMessageCommand(order));
    if (!Messages?.length) throw new Error(`Expected ${count} messages, found ${messages.length}`);
    for (const { ReceiptHandle } of Messages)
      await sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle }));
    messages.push(...Messages);
  }
  return messages;
}

const attributesOf = ({ MessageAttributes }) =>
  Object.fromEntries(
    Object.entries(MessageAttributes).map(([name, { StringValue }]) => [name, StringValue]),
  );

it("gives AWS's client a trigger byte for byte, with its attributes, and not before its time", async () => {
  const queueUrl = await create('standard');
  const target = { queueUrl, attributes: { tenant: 'é 🔔' } };
  const { triggerId, fireAt } = await api.add(
    withFragilePayload({ sqs: target, delaySeconds: 2, key: 'k' }),
  );
  const [message] = await receive(queueUrl, 1);

  expect(message.Body).toBe(FRAGILE_PAYLOAD);
  expect(Number(message.Attributes.SentTimestamp)).toBeGreaterThanOrEqual(Date.parse(fireAt));
  expect(attributesOf(message)).toEqual({
    tenant: 'é 🔔',
    'x-trigger-id': triggerId,
    'x-trigger-attempt': '1',
    'x-trigger-scheduled-at': fireAt,
    'x-trigger-key': 'k',
  });
  expect(await api.ended(triggerId)).toMatchObject({
    status: 'delivered',
    sqs: { queueUrl, attributes: { tenant: '***' } },
  });
});

it('sends a burst of small and large messages, with as many attributes as SQS allows', async () => {
  const queueUrl = await create('burst');
  const attributes = Object.fromEntries([...'abcdefghi'].map((name) => [name, name]));
  const texts = Array.from({ length: 60 }, (_, index) =>
    `${index}\r\n<&>`.padEnd(index % 2 ? 60_000 : 0, '.'),
  );
  const added = await api.addAll(
    texts.map((payloadText) => ({ sqs: { queueUrl, attributes }, payloadText, delaySeconds: 1 })),
  );
  const messages = await receive(queueUrl, texts.length);
  const bodies = new Map(
    messages.map((message) => [attributesOf(message)['x-trigger-id'], message.Body]),
  );
  expect(idsOf(added).map((id) => bodies.get(id))).toEqual(texts);
});

it('gives a FIFO queue a group, and the id to drop a repeat by', async () => {
  const queueUrl = await create('ordered.fifo', { FifoQueue: 'true' });
  const [grouped, alone] = idsOf(
    await api.addAll(
      [{ queueUrl, groupId: 'order-7' }, { queueUrl }].map((each) => ({
        sqs: each,
        delaySeconds: 0,
      })),
    ),
  );
  const messages = await receive(queueUrl, 2);
  const groups = messages.map(({ Attributes }) => [
    Attributes.MessageDeduplicationId,
    Attributes.MessageGroupId,
  ]);
  expect(Object.fromEntries(groups)).toEqual({ [grouped]: 'order-7', [alone]: alone });
});

it('fails an attempt for a queue that does not exist, and holds a caller to its queues', async () => {
  const queueUrl = `${server.url}/000000000000/missing`;
  const trigger = { sqs: { queueUrl }, delaySeconds: 0, retry: { maxAttempts: 1 } };
  expect(await api.ended((await api.add(trigger)).triggerId)).toMatchObject({
    status: 'failed',
    lastError: 'SQS refused the message (QueueDoesNotExist)',
  });

  const key = await site
    .admin(tocsin)
    .createCaller('shop', { allowedQueueUrls: [`${server.url}/000000000000/shop`] });
  expect(await site.caller(tocsin, key).register(trigger)).toMatchObject({
    status: 403,
    json: { code: 'queue_url_not_allowed', rule: 'allowedQueueUrls' },
  });
});

it('spends no attempt while the dispatcher has no AWS credentials', async () => {
  const keyless = await site.dev(kafka(), { env: { HOME: tocsin.dataDir } });
  const trigger = {
    sqs: { queueUrl: await create('later') },
    delaySeconds: 0,
    retry: { maxAttempts: 1 },
  };
  const { triggerId } = await keyless.api.add(trigger);
  expect(
    await keyless.api.readWhen(triggerId, ({ lastError }) => lastError !== null),
  ).toMatchObject({
    attempts: 0,
    lastError: 'not tried: the dispatcher has no AWS credentials',
  });
});
