import { kafka } from './support/back-ends';
import { idsOf } from './support/caller';
import { PARTITIONS, sharedSite } from './support/site';

const site = sharedSite();
let api, tocsin;

// Two processors and two dispatchers, each with a partition of its own.
beforeAll(async () => {
  const flags = kafka();
  ({ api, tocsin } = await site.dev(flags));
  await tocsin.serving(PARTITIONS);
  await (await site.dev(flags)).tocsin.serving(1);
});

const many = (count, trigger) =>
  Array.from({ length: count }, () => ({ delaySeconds: 0, ...trigger }));
const setQueue = async (method, name, settings) => {
  expect((await api.call(method, `/v1/queues/${name}`, settings)).status).toBeLessThan(300);
};

it.concurrent('delivers to a fast receiver while 1,000 triggers wait for a slow one', async () => {
  const held = [];
  const slow = await site.receiver((_, response) => held.push(response));
  const fast = await site.receiver();
  const admin = site.admin(tocsin);
  const flooder = site.caller(
    tocsin,
    await admin.createCaller('flooder', { maxConcurrentCalls: 10 }),
  );
  const flood = await flooder.addAll(many(1000, { callbackUrl: slow.url, timeoutSeconds: 300 }));
  await slow.arrivals.find(() => true);

  for (const caller of [flooder, api]) {
    await fast.receive(idsOf(await caller.addAll(many(50, { callbackUrl: fast.url }))));
  }
  expect(held.length).toBeLessThanOrEqual(2 * 10);
  const last = flood.at(-1).triggerId;
  expect((await flooder.decided(() => flooder.cancel(last))).status).toBe(200);

  slow.respond = (_, response) => response.end();
  for (const response of held) response.end();
  await slow.receive(idsOf(flood.slice(0, -1)));
  expect(slow.arrivals.items).toHaveLength(999);
});

it.concurrent('holds a queue to one trigger in 2 s', async () => {
  const receiver = await site.receiver();
  await setQueue('PUT', 'paced', { ratePerSecond: 0.5, paused: true });
  const triggers = await api.addAll(many(5, { callbackUrl: receiver.url, queue: 'paced' }));
  const resumedAt = Date.now();
  await setQueue('PATCH', 'paced', { paused: false });

  await receiver.receive(idsOf(triggers));
  const tooSoon = receiver.arrivals.items.filter(({ at }, index) => at < resumedAt + index * 2000);
  expect(tooSoon).toEqual([]);
});

it.concurrent(
  'lets a paused queue be cancelled from, and then sends the rest one at a time by priority',
  async () => {
    let [open, mostOpen] = [0, 0];
    const receiver = await site.receiver((_, response) => {
      mostOpen = Math.max(mostOpen, ++open);
      // Long enough for a second request to overlap, if one could be sent.
      setTimeout(() => (open--, response.end()), 30);
    });
    await setQueue('PUT', 'serial', { concurrency: 1, paused: true });
    const priorities = Array.from({ length: 40 }, (_, index) => (index * 7) % 10);
    const triggers = await api.addAll(
      priorities.map((priority) => ({
        callbackUrl: `${receiver.url}/${priority}`,
        delaySeconds: 0,
        queue: 'serial',
        priority,
      })),
    );
    await api.sentinel(await site.receiver());
    for (const { triggerId } of triggers.slice(0, 10)) {
      expect((await api.decided(() => api.cancel(triggerId))).status).toBe(200);
    }
    await Promise.all(idsOf(triggers).map((triggerId) => api.read(triggerId)));
    expect(receiver.arrivals.items).toEqual([]);

    await setQueue('PATCH', 'serial', { paused: false });
    await receiver.receive(idsOf(triggers.slice(10)));
    expect(receiver.arrivals.items.map(({ path }) => Number(path.slice(1)))).toEqual(
      priorities.slice(10).sort().reverse(),
    );
    expect(mostOpen).toBe(1);
  },
);

it.concurrent('expires a trigger that is still waiting at its deadline', async () => {
  const receiver = await site.receiver();
  await setQueue('PUT', 'closed', { paused: true });
  const { triggerId } = await api.add({
    callbackUrl: receiver.url,
    delaySeconds: 0,
    queue: 'closed',
    expiresAfterSeconds: 1,
  });
  expect(await api.ended(triggerId)).toMatchObject({ status: 'expired', attempts: 0 });

  await setQueue('PUT', 'closed', {});
  await api.sentinel(receiver);
  expect(receiver.arrivalsOf(triggerId)).toEqual([]);
});
