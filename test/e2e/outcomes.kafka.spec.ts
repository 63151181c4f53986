import { testBrokers, uniquePrefix } from '../kafka';
import { TopicClient } from '../registry/topic-client';
import { kafkaAt } from './support/back-ends';
import { PARTITIONS, sharedSite } from './support/site';

const site = sharedSite();
const prefix = uniquePrefix();
const topics = new TopicClient(prefix);
let tocsin, dev, shop, outcomes;

beforeAll(async () => {
  ({ tocsin, api: dev } = await site.dev(kafkaAt(testBrokers(), prefix)));
  shop = site.caller(tocsin, await site.admin(tocsin).createCaller('shop', { outcomes: true }));
  outcomes = await topics.watch('outcomes', JSON.parse);
  await tocsin.serving(PARTITIONS);
});
afterAll(() => topics.close());

async function storyOf(triggerId, lastType) {
  await outcomes.find(({ key, value }) => key === triggerId && value.type === lastType, lastType);
  return outcomes.items.filter(({ key }) => key === triggerId).map(({ value }) => value);
}

it('tells the story of each trigger in order, for the callers that want it', async () => {
  const receiver = await site.receiver(({ headers }, response) =>
    response.writeHead(headers['x-trigger-attempt'] === '1' ? 503 : 200).end('busy'),
  );
  const trigger = {
    callbackUrl: receiver.url,
    delaySeconds: 0,
    key: 'a',
    retry: { backoffSeconds: [0.05] },
  };
  await dev.ended((await dev.add(trigger)).triggerId);
  const { triggerId, fireAt } = await shop.add({
    ...trigger,
    payload: [7],
    headers: { 'X-Token': 'secret' },
  });

  const story = await storyOf(triggerId, 'TriggerDelivered');

  expect(story).toMatchObject([
    { type: 'TriggerRegistered', fireAt, payload: [7], headers: { 'X-Token': '***' } },
    { type: 'TriggerFired', attempt: 1 },
    { type: 'TriggerRetried', result: { statusCode: 503, response: 'busy' } },
    { type: 'TriggerFired', attempt: 2 },
    { type: 'TriggerDelivered', result: { statusCode: 200 } },
  ]);
  for (const event of story) expect(event).toMatchObject({ caller: 'shop', triggerId, key: 'a' });
  expect(outcomes.items).toHaveLength(story.length);
});

it('tells of a change, a cancel and a purge', async () => {
  const { triggerId } = await shop.add({ callbackUrl: 'http://127.0.0.1:1', delaySeconds: 3600 });
  await shop.call('PATCH', `/v1/triggers/${triggerId}`, { priority: 5 });
  await shop.call('DELETE', `/v1/triggers/${triggerId}?purge=true`);

  expect(await storyOf(triggerId, 'TriggerPurged')).toMatchObject([
    { type: 'TriggerRegistered', priority: 0, key: null },
    { type: 'TriggerUpdated', priority: 5 },
    { type: 'TriggerCancelled' },
    { type: 'TriggerPurged' },
  ]);
});

it('rejects Avro, with the reason, when no registry is set', async () => {
  const rejections = await topics.watch('rejections', JSON.parse);
  await topics.request(Buffer.from('000000000100', 'hex'));
  expect((await rejections.find(() => true)).value.problem.code).toBe('no_schema_registry');
});

it('describes its own topics at /asyncapi.json', async () => {
  const { asyncapi, channels } = await (await fetch(`${tocsin.url}/asyncapi.json`)).json();
  expect([asyncapi, channels.outcomes.address]).toEqual(['3.0.0', `${prefix}outcomes`]);
});
