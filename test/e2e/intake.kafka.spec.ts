import { MAX_EXPANDED_BATCH_BYTES, MAX_READ_RECORD_BYTES } from '@tocsin/log';
import { CompressionTypes } from 'kafkajs';
import { testBrokers, uniquePrefix } from '../kafka';
import { kafkaAt } from './support/back-ends';
import { KafkaUser, messageOf } from './support/kafka-user';
import { sharedSite } from './support/site';
import { until } from './support/until';

const site = sharedSite();
const user = new KafkaUser();
const prefix = uniquePrefix();
const [requests, group] = [`${prefix}requests`, `${prefix}intake`];
let tocsin, api, admin, receiver, rejections;

beforeAll(async () => {
  ({ tocsin, api } = await site.dev(kafkaAt(testBrokers(), prefix)));
  admin = site.admin(tocsin);
  [receiver, rejections] = await Promise.all([site.receiver(), user.rejections(prefix)]);
});

const register = (name, fields = {}) => ({
  type: 'register',
  caller: 'dev',
  callbackUrl: `${receiver.url}/${name}`,
  delaySeconds: 0,
  ...fields,
});
const arrival = (name) => receiver.arrivals.find(({ path }) => path === `/${name}`, name);
const countsOf = (...names) =>
  names.map((name) => receiver.arrivals.items.filter(({ path }) => path === `/${name}`).length);
const rejectionAt = (topic, offset) =>
  rejections.find(({ source }) => source.topic === topic && source.offset === offset);
const read = (key, caller = api) =>
  caller.decided(() => caller.call('GET', `/v1/triggers/by-key/${key}`));

describe('the requests topic', () => {
  it.each([
    ['malformed_json', () => Buffer.from('<not json>')],
    ['empty_record', () => null],
    ['caller_not_found', () => JSON.stringify(register('never', { caller: 'nobody' }))],
    ['record_too_large', () => Buffer.alloc(MAX_READ_RECORD_BYTES + 1, ' ')],
    ['record_too_large', () => Buffer.alloc(MAX_EXPANDED_BATCH_BYTES + 1, ' ')],
    ['trigger_not_found', () => JSON.stringify({ type: 'cancel', caller: 'dev', key: 'none' })],
  ])('rejects a record as %s, and takes the next', async (code, value) => {
    const messages = [{ value: value(), partition: 0 }];
    const offset = await user.send(requests, messages, CompressionTypes.GZIP);
    await user.send(requests, [messageOf(register(`after-${offset}`))]);

    await arrival(`after-${offset}`);
    expect((await rejectionAt(requests, offset)).problem.code).toBe(code);
  });

  it("counts a delay from the broker's time, and not the producer's", async () => {
    const message = messageOf(register('timed', { key: 'timed', delaySeconds: 3600 }));
    const sentAt = Date.now();
    await user.send(requests, [{ ...message, timestamp: '1000' }]);
    const acknowledgedAt = Date.now();
    await user.drained(group, requests);

    const countedFrom = Date.parse((await read('timed')).json.fireAt) - 3_600_000;
    expect([sentAt <= countedFrom, countedFrom <= acknowledgedAt]).toEqual([true, true]);
  });

  it('makes no trigger of an aborted transaction, overlapping ones included', async () => {
    const [a, b, c] = await Promise.all(
      ['a', 'b', 'c'].map((name) =>
        user.producer({ transactionalId: prefix + name, maxInFlightRequests: 1 }),
      ),
    );
    const send = (transaction, name) =>
      transaction.send({ topic: requests, messages: [messageOf(register(name))] });
    const open = async (producer, name) => {
      const transaction = await producer.transaction();
      await send(transaction, name);
      return transaction;
    };

    const outer = await open(a, 'aborted');
    const inner = await open(b, 'aborted');
    const kept = await open(c, 'committed');
    await user.send(requests, [messageOf(register('plain'))]);
    await inner.abort();
    const again = await open(b, 'committed');
    await send(outer, 'aborted');
    await kept.commit();
    const last = await open(c, 'aborted');
    await outer.abort();
    await again.commit();
    await send(last, 'aborted');
    await last.abort();
    await user.send(requests, [messageOf(register('behind'))]);

    await arrival('behind');
    await api.sentinel(receiver);
    expect(countsOf('aborted', 'committed', 'plain')).toEqual([0, 2, 1]);
  });
});

describe('a topic that is bound to a caller', () => {
  const topic = `${uniquePrefix()}shop`;
  const own = (name, fields = {}) => messageOf(register(name, { caller: null, ...fields }));
  let shop;

  it('may be made later, and acts as that caller alone', async () => {
    shop = site.caller(tocsin, await admin.createCaller('shop', { intakeTopics: [topic] }));
    await user.createTopic(topic);
    await user.send(topic, [messageOf(register('as-dev')), own('own', { key: 'own' })]);

    const { triggerId } = await arrival('own');
    expect((await read('own', shop)).json.triggerId).toBe(triggerId);
    expect(await rejectionAt(topic, 0)).toMatchObject({
      caller: 'shop',
      problem: { code: 'forbidden' },
    });
  });

  it("counts a delay from reading, since the topic keeps its producers' times", async () => {
    const sentAt = Date.now();
    const [past, future] = ['1000', String(sentAt + 1_800_000)];
    await user.send(topic, [
      { ...own('past', { delaySeconds: 0.5 }), timestamp: past },
      { ...own('future'), timestamp: future },
    ]);
    const [{ at }] = await Promise.all([arrival('past'), arrival('future')]);
    expect(at).toBeGreaterThanOrEqual(sentAt + 500);
  });

  it('loses nothing when it is deleted and made again, whatever those times are', async () => {
    await user.admin.deleteTopics({ topics: [topic] });
    await user.createTopic(topic);
    // The same key, so the same owner, which has seen a later offset and a later time.
    await user.send(topic, [{ ...own('remade', { key: 'own' }), timestamp: '1000' }]);
    expect((await arrival('remade')).headers['x-trigger-key']).toBe('own');
  });

  it('is left alone while it is not bound, and then read on from where it was', async () => {
    const groupId = `${group}.${topic}`;
    await user.drained(groupId, topic);
    await admin.putCaller('shop');
    await until(
      () => user.admin.describeGroups([groupId]),
      ({ groups }) => groups[0].members.length === 0,
    );
    const offset = await user.send(topic, [own('deleted'), own('rebound')]);
    const partitions = [{ partition: 0, offset: String(offset + 1) }];
    await user.admin.fetchTopicOffsets(topic);
    await user.admin.deleteTopicRecords({ topic, partitions });
    await admin.putCaller('shop', { intakeTopics: [topic] });

    await arrival('rebound');
    expect(countsOf('remade', 'deleted', 'as-dev')).toEqual([1, 0, 0]);
    expect(await tocsin.logged('Requests were deleted before they were read')).toMatchObject({
      topic,
      offset,
    });
  });
});
