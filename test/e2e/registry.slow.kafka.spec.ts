import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { SchemaRegistry } from '@kafkajs/confluent-schema-registry';
import { publicSchema } from '@tocsin/public-topics';
import { Link } from '../chaos/link';
import { testBrokers, uniquePrefix } from '../kafka';
import { startRegistry } from '../registry';
import { TopicClient } from '../registry/topic-client';
import { TOCSIN_BIN } from '../support/tocsin-process';
import { FRAGILE_PAYLOAD } from './scenarios/delivery';
import { kafkaAt } from './support/back-ends';
import { answering, PARTITIONS, sharedSite } from './support/site';

const PASSWORD = 'a-password-for-the-registry';
const CURRENT = publicSchema('requests').json;
const OLDER = {
  ...CURRENT,
  fields: CURRENT.fields.filter(({ name }) =>
    /^(type|caller|key|callbackUrl|delaySeconds)$/.test(name),
  ),
};
const NEWER = {
  ...CURRENT,
  fields: [
    { name: 'sentBy', type: 'string', default: '' },
    ...CURRENT.fields,
    { name: 'onlyIf', type: ['null', 'string'], default: null, mustUnderstand: true },
  ],
};

const BYTES = Buffer.from([0, 0xff, 0xc3, 0x28]);

/** The last version that had only JSON payloads. */
function releasedSchema(topic) {
  const history = join(__dirname, `../../schemas/public/history/${topic}.jsonl`);
  return JSON.parse(readFileSync(history, 'utf8').split('\n')[2]);
}

const site = sharedSite();
const prefix = uniquePrefix();
const topics = new TopicClient(prefix);
let registry, client, link, tocsin, api, receiver, outcomes, dlq, rejections;

// Tocsin starts while its way to the registry is silent. The tests' own way stays open.
beforeAll(async () => {
  registry = await startRegistry();
  client = new SchemaRegistry({ host: registry.url });
  link = await Link.open([registry.port]);
  link.silence();
  const url = registry.url.replace(`:${registry.port}`, `:${link.proxyPorts[registry.port]}`);
  const flags = [
    '--schema-registry',
    url,
    '--schema-registry-timeout',
    '2s',
    '--schema-registry-username',
    'me',
  ];
  const env = { TOCSIN_SCHEMA_REGISTRY_PASSWORD: PASSWORD, TOCSIN_LOG_LEVEL: 'debug' };
  ({ tocsin, api } = await site.dev([...kafkaAt(testBrokers(), prefix), ...flags], { env }));
  receiver = await site.receiver();
  await site
    .admin(tocsin)
    .putCaller('dev', { kafkaIntake: true, outcomes: true, allowedTopics: ['later'] });
  await tocsin.serving(PARTITIONS);
  [outcomes, dlq, rejections] = await Promise.all(
    ['outcomes', 'dlq', 'rejections'].map((name) =>
      topics.watch(name, (value) => client.decode(value)),
    ),
  );
});
afterAll(async () => {
  link?.close();
  await Promise.all([topics.close(), registry?.stop()]);
});

const register = (key, fields = {}) => ({
  ...{ type: 'register', caller: 'dev', key, callbackUrl: receiver.url, delaySeconds: 0 },
  ...fields,
});
const arrival = (key) =>
  receiver.arrivals.find(({ headers }) => headers['x-trigger-key'] === key, key);
const rejectionAt = async (offset) =>
  (await rejections.find(({ value }) => value.source.offset === offset, `offset ${offset}`)).value;
const idOf = (topic) => client.getLatestSchemaId(`${prefix}${topic}-value`);

/** Registers the schema under a subject of the producer's own. */
async function avro(name, schema, request) {
  const { id } = await client.register(schema, { subject: `${prefix}${name}` });
  return client.encode(id, request);
}

it('fires while the registry hangs or is down, and takes Avro when it is back', async () => {
  const complaint = (text) =>
    tocsin.log.find(
      ({ schemaId, reason }) => schemaId !== undefined && reason?.includes(text),
      text,
    );
  await topics.request(await avro('older', OLDER, register('waits')), 1);

  await complaint('no answer within');
  const garbage = await topics.request('garbage', 0);
  await topics.request(JSON.stringify(register('json')), 0);
  await arrival('json');
  link.reset();
  await complaint('connection failed');
  await api.sentinel(receiver, 0);
  expect(receiver.arrivals.items).toHaveLength(2);

  link.heal();
  await arrival('waits');
  await tocsin.logged('The registry has the public schemas');
  await outcomes.find(({ value }) => value.key === 'json' && value.type === 'TriggerDelivered');
  expect((await rejectionAt(garbage)).problem.code).toBe('malformed_json');
  expect(rejections.items).toHaveLength(1);
  expect(JSON.stringify(tocsin.log.items)).not.toContain(PASSWORD);
});

it('takes a request in the schema that it registered, and tells its outcomes in Avro', async () => {
  const fields = {
    payload: Buffer.from(FRAGILE_PAYLOAD),
    bodyFormat: 'raw',
    headers: { 'X-Token': 'secret' },
  };
  await topics.request(await client.encode(await idOf('requests'), register('current', fields)));

  const { triggerId, body, headers } = await arrival('current');
  expect([String(body), headers['x-token']]).toEqual([FRAGILE_PAYLOAD, 'secret']);
  await outcomes.find(({ key, value }) => key === triggerId && value.type === 'TriggerDelivered');
  expect(
    outcomes.items.filter(({ key }) => key === triggerId).map(({ value }) => value),
  ).toMatchObject([
    {
      type: 'TriggerRegistered',
      caller: 'dev',
      key: 'current',
      payload: fields.payload,
      headers: { 'X-Token': '***' },
    },
    { type: 'TriggerFired', attempt: 1 },
    { type: 'TriggerDelivered', result: { error: null } },
  ]);
});

it("takes a newer writer's request, unless it sets a field that must be understood", async () => {
  await topics.request(await avro('newer', NEWER, register('newer', { sentBy: 'billing' })));
  const offset = await topics.request(
    await avro('newer', NEWER, register('no', { onlyIf: 'unpaid' })),
  );

  await arrival('newer');
  expect((await rejectionAt(offset)).problem).toMatchObject({
    code: 'unsupported_field',
    field: 'onlyIf',
  });
});

it('rejects an unknown schema id and what an owner refuses, and goes on', async () => {
  const unknown = await topics.request(Buffer.from('00000f423f00', 'hex'));
  const cancel = { type: 'cancel', caller: 'dev', key: 'nobody' };
  const refused = await topics.request(await client.encode(await idOf('requests'), cancel));

  expect(await rejectionAt(unknown)).toMatchObject({
    source: { topic: `${prefix}requests`, partition: 0 },
    problem: { code: 'unknown_schema', detail: expect.stringContaining('999999') },
  });
  expect(await rejectionAt(refused)).toMatchObject({
    ...{ type: 'RequestRejected', caller: 'dev', key: 'nobody' },
    problem: { code: 'trigger_not_found' },
  });
});

it('publishes a dead letter in Avro', async () => {
  const gone = await site.receiver(answering(410));
  const { triggerId } = await api.add({ callbackUrl: gone.url, delaySeconds: 0, payload: [1] });

  const { key, value } = await dlq.find(() => true, 'a dead letter');

  expect(key).toBe(triggerId);
  expect(value).toMatchObject({ ...(await api.read(triggerId)), payload: Buffer.from('[1]') });
});

it('takes any bytes in Avro, and tells of them so that a released consumer reads on', async () => {
  const gone = await site.receiver(answering(410));
  const headerList = [{ name: 'a', valueBinary: BYTES }, { name: 'a' }];
  const kafka = { topic: 'later', keyBinary: BYTES, partitioner: 'crc32', headerList };
  for (const request of [
    register('bytes', { callbackUrl: gone.url, payloadBinary: BYTES }),
    register('record', { callbackUrl: null, kafka, payloadText: 'a=é', delaySeconds: 3600 }),
  ]) {
    await topics.request(await client.encode(await idOf('requests'), request));
  }
  const withKey = async (seen, key) =>
    (await seen.find(({ value }) => value.key === key, key)).value;

  expect(await withKey(dlq, 'bytes')).toMatchObject({ payload: null, payloadBinary: BYTES });
  expect(gone.arrivals.items.map(({ body }) => body)).toEqual([BYTES]);
  expect(await withKey(outcomes, 'record')).toMatchObject({
    payloadText: 'a=é',
    kafka: { ...kafka, headerList: [{ valueBase64: '***' }, { value: null, valueBase64: null }] },
  });

  for (const [topic, key, fields] of [
    ['dlq', 'bytes', { callbackUrl: gone.url }],
    ['outcomes', 'record', { kafka: { topic: 'later', key: null, headers: { a: '***' } } }],
  ]) {
    const readerSchema = releasedSchema(topic);
    const reader = new TopicClient(prefix, 'released');
    const seen = await reader.watch(topic, (value) =>
      client.decode(value, { AVRO: { readerSchema } }),
    );
    const value = await withKey(seen, key).finally(() => reader.close());
    expect(value).toMatchObject({ payload: null, ...fields });
    expect(value).not.toHaveProperty('payloadText');
  }
});

it('has schemas that the registry finds fully compatible with the released ones', async () => {
  const topicNames = ['requests', 'dlq', 'outcomes'];
  for (const topic of topicNames) {
    const subject = `a.${topic}-value`;
    await client.register(releasedSchema(topic), { subject, compatibility: 'FULL' });
  }
  const words = ['schemas', 'register', '--schema-registry', registry.url, '--topic-prefix', 'a.'];
  await promisify(execFile)(process.execPath, [TOCSIN_BIN, ...words], { env: {} });

  for (const topic of topicNames) {
    const subject = `a.${topic}-value`;
    expect(await client.getLatestSchemaId(subject)).toBe(await idOf(topic));
    // The level is in force: a field that the released schema requires cannot be dropped.
    const { json } = publicSchema(topic);
    const shrunk = { ...json, fields: json.fields.slice(1) };
    await expect(client.register(shrunk, { subject, compatibility: 'FULL' })).rejects.toThrow();
  }
});

it('registers by command too, whatever the level of a subject, and says what is refused', async () => {
  const words = ['schemas', 'register', '--schema-registry', registry.url, '--topic-prefix', 'b.'];
  const foreign = { ...OLDER, name: 'Other', fields: [{ name: 'other', type: 'int' }] };
  await client.register(OLDER, { subject: 'b.requests-value', compatibility: 'FULL' });
  await client.register(foreign, { subject: 'b.rejections-value' });

  const id = await idOf('requests');
  const run = promisify(execFile)(process.execPath, [TOCSIN_BIN, ...words], { env: {} });

  await expect(run).rejects.toMatchObject({
    code: 1,
    stdout: `b.requests-value ${id}\n`,
    stderr: expect.stringContaining(
      'did not take b.rejections-value: it answered 409 (Incompatible',
    ),
  });
});

it('stops cleanly while a record waits for the registry', async () => {
  link.silence();
  await topics.request(Buffer.from('00000f423e00', 'hex'));
  await tocsin.log.find(({ schemaId }) => schemaId === 999_998, 'a complaint');

  expect(await tocsin.stop('SIGTERM')).toBe(0);
  await tocsin.logged('Stopped');
});
