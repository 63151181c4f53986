import { kafka } from './support/back-ends';
import { idsOf } from './support/caller';
import { answering, PARTITIONS, sharedSite } from './support/site';
import { until } from './support/until';

const RATE = 5;
const DEAD_LETTERS = 40;

const site = sharedSite();
let tocsin, api;

beforeAll(async () => {
  ({ api, tocsin } = await site.dev(kafka()));
  await tocsin.serving(PARTITIONS);
});

it('keeps its rate behind an open breaker and across a restart, and nothing expires for the wait', async () => {
  const receiver = await site.receiver(answering(410));
  const trigger = { callbackUrl: receiver.url, delaySeconds: 0, retry: { maxAttempts: 1 } };
  const expiring = { ...trigger, expiresAfterSeconds: 5 };
  const dead = idsOf(await api.addAll(Array(DEAD_LETTERS).fill(expiring)));
  await until(
    () => api.call('GET', '/v1/dead-letters'),
    ({ json }) => json.items?.length === DEAD_LETTERS,
  );
  receiver.respond = answering(503, { 'retry-after': '1' });
  await api.add({ ...trigger, retry: { backoffSeconds: [3600] } });
  await tocsin.logged('Circuit breaker opened');

  const replayed = [];
  receiver.respond = (arrival, response) => (replayed.push(arrival), response.end());
  const { json } = await api.call('POST', '/v1/dead-letters/replay', { ratePerSecond: RATE });
  expect(json.replayed).toBe(DEAD_LETTERS);
  await receiver.arrivals.find(() => replayed.length >= 5);
  await tocsin.stop('SIGTERM');
  const overdueAt = Date.parse(json.lastDueAt) + 1000;
  await until(async () => Date.now() > overdueAt, Boolean);
  const [sentBefore, restartedAt] = [replayed.length, Date.now()];
  await tocsin.start();

  for (const triggerId of dead) expect((await api.ended(triggerId)).status).toBe('delivered');
  const after = replayed.slice(sentBefore);
  const startedAt = Date.parse((await tocsin.logged('Serving the partition')).time);
  expect(startedAt).toBeGreaterThan(restartedAt);
  expect(after.length).toBeGreaterThan(DEAD_LETTERS / 2);
  expect(after.filter(({ at }, index) => at < startedAt + (index * 1000) / RATE)).toEqual([]);
});

it('takes a trigger that has expired', async () => {
  const receiver = await site.receiver();
  await api.call('PUT', '/v1/queues/closed', { paused: true });
  const trigger = { callbackUrl: receiver.url, delaySeconds: 0, queue: 'closed' };
  const { triggerId } = await api.add({ ...trigger, expiresAfterSeconds: 3 });
  expect((await api.ended(triggerId)).status).toBe('expired');

  await api.call('PUT', '/v1/queues/closed', {});
  const reply = await api.decided(() => api.call('POST', `/v1/triggers/${triggerId}/replay`));
  expect(reply.status).toBe(200);
  expect((await api.ended(triggerId)).status).toBe('delivered');
});
