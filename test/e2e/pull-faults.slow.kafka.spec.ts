import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { KafkaLog } from '@tocsin/log';
import { Topics } from '@tocsin/runtime';
import { testHost } from '@tocsin/system/testing';
import { testBrokers, uniquePrefix } from '../kafka';
import { kafka, kafkaAt } from './support/back-ends';
import { idsOf } from './support/caller';
import { PARTITIONS, sharedSite } from './support/site';
import { until } from './support/until';

const site = sharedSite();
afterEach(() => site.close());

/** Each prints to a file of its own, so that the test's own work delays none of them. */
function workerProcesses(urls) {
  const directory = mkdtempSync(join(tmpdir(), 'tocsin-workers-'));
  const children = [];
  const kill = (child) => child.kill('SIGKILL') && once(child, 'exit');
  site.afterwards(async () => {
    await Promise.all(children.map(kill));
    rmSync(directory, { recursive: true });
  });
  const linesOf = (child) =>
    readFileSync(join(directory, String(children.indexOf(child))), 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  /** Leaves it frozen if it holds a lease. */
  const catchHolding = (child) => {
    child.kill('SIGSTOP');
    const lines = linesOf(child);
    const isHolding = 2 * lines.filter(({ leases }) => leases).length > lines.length;
    if (!isHolding) child.kill('SIGCONT');
    return isHolding;
  };
  return {
    async killWhileHolding(child) {
      await until(async () => catchHolding(child), Boolean);
      await kill(child);
    },
    start() {
      const file = openSync(join(directory, String(children.length)), 'w');
      const script = ['-r', '@swc-node/register', join(__dirname, 'support/pulling-process.ts')];
      const stdio = ['pipe', file, 'inherit'];
      children.push(spawn(process.execPath, [...script, 'jobs', '5', ...urls], { stdio }));
      closeSync(file);
      return children.at(-1);
    },
    lines: () => children.flatMap(linesOf),
  };
}

it('finishes 100,000 triggers on 20 workers, with workers and processes killed on the way', async () => {
  const COUNT = 100_000;
  const flags = [...kafka(), '--partitions', '6'];
  const [steady, ...doomed] = await Promise.all([1, 2, 3].map(() => site.dev(flags)));
  const all = [steady, ...doomed];
  const dueAt = new Map();
  const startAt = Date.now() + 12_000;
  while (dueAt.size < COUNT) {
    const triggers = Array.from({ length: 1000 }, (_, index) => ({
      ...{ pull: true, queue: 'jobs', retry: { backoffSeconds: [0] } },
      fireAt: new Date(startAt + (dueAt.size + index) / 4).toISOString(),
    }));
    for (const { triggerId, fireAt } of await steady.api.addAll(triggers))
      dueAt.set(triggerId, Date.parse(fireAt));
  }
  const workers = workerProcesses(all.map(({ tocsin }) => tocsin.url));
  const running = [1, 2, 3, 4].map(() => workers.start());
  const counts = async () => (await steady.api.call('GET', '/v1/stats')).json.counts ?? {};
  const handedOut = () => workers.lines().reduce((sum, { leases = [] }) => sum + leases.length, 0);

  const ids = [...dueAt.keys()];
  const cancelledAt = new Map();
  for (const [step, reached] of [5000, 20_000, 40_000, 60_000].entries()) {
    const at = await until(
      async () => handedOut(),
      (count) => count >= reached,
    );
    // These are about to be handed out, or just have been.
    const near = ids.slice(at, at + 3000).filter((_, index) => index % 15 === 0);
    const cancels = near.map(async (triggerId) => {
      const { status } = await steady.api.cancel(triggerId);
      if (status === 200 && !cancelledAt.has(triggerId)) cancelledAt.set(triggerId, Date.now());
    });
    await workers.killWhileHolding(running[step]);
    running[step] = workers.start();
    await Promise.all(cancels);
    if (step % 2 === 1) continue;
    const { tocsin } = doomed[step / 2];
    await tocsin.stop('SIGKILL');
    await tocsin.start();
  }
  await until(
    async () => handedOut(),
    (count) => count >= COUNT - 800,
  );
  const { delivered, cancelled } = await until(
    counts,
    (now) => now.delivered + now.cancelled === COUNT,
  );

  const lines = workers.lines();
  const letGoAt = new Map(lines.filter(({ leases }) => !leases).map(({ name, at }) => [name, at]));
  const heldUntil = new Map();
  const faults = [];
  for (const { name, at, leases = [] } of lines.sort((a, b) => a.at - b.at)) {
    for (const [triggerId, leaseUntil] of leases) {
      if (at < dueAt.get(triggerId)) faults.push(`${triggerId} was early`);
      if (at > cancelledAt.get(triggerId)) faults.push(`${triggerId} came after its cancel`);
      if (at < heldUntil.get(triggerId)) faults.push(`${triggerId} had two leases`);
      heldUntil.set(triggerId, Math.min(leaseUntil, letGoAt.get(name) ?? Infinity));
    }
  }
  expect(faults).toEqual([]);
  expect(heldUntil.size).toBeGreaterThanOrEqual(delivered);
  expect(cancelledAt.size).toBeGreaterThan(0);
  expect(cancelled).toBeGreaterThanOrEqual(cancelledAt.size);
  // Some were leased again, so the kills did strike.
  expect(handedOut()).toBeGreaterThan(heldUntil.size);
});

it('keeps a lease of 20 minutes through a snapshot and the loss of its owner', async () => {
  const flags = [
    ...kafka(),
    '--partitions',
    '1',
    '--snapshot-min-size',
    '1KiB',
    '--history-retention',
    '0s',
  ];
  const first = await site.dev(flags);
  await first.tocsin.serving(1);
  const { triggerId } = await first.api.add({
    pull: true,
    delaySeconds: 0,
    retry: { maxAttempts: 1 },
  });
  const [job] = await site
    .client(first.tocsin)
    .queues.pull('default', { waitSeconds: 30, leaseSeconds: 1200 });

  const logged = first.tocsin.log.items.length;
  const filler = {
    callbackUrl: 'http://127.0.0.1:9/',
    delaySeconds: 3600,
    payload: 'x'.repeat(2000),
  };
  const since = (message) =>
    first.tocsin.log.items.slice(logged).some((line) => line.message === message);
  await until(
    async () => first.api.cancel((await first.api.add(filler)).triggerId),
    () => since('Snapshot taken'),
  );
  await first.tocsin.stop('SIGKILL');

  const second = await site.dev(flags);
  const { queues, triggers } = site.client(second.tocsin);
  expect(await queues.pull('default', { waitSeconds: 3 })).toEqual([]);
  expect(await triggers.get(triggerId)).toMatchObject({
    status: 'in_flight',
    leaseUntil: job.leaseUntil,
  });
  expect(await queues.ack('default', [job.receipt])).toMatchObject([{ status: 'delivered' }]);
});

it('spends no attempt on a lease that ran out while the API was away', async () => {
  const flags = kafka();
  const [front, back] = await Promise.all(
    ['api', 'processor'].map((roles) => site.dev([...flags, '--roles', roles])),
  );
  await back.tocsin.serving(PARTITIONS);
  const { triggerId } = await front.api.add({
    pull: true,
    delaySeconds: 0,
    retry: { maxAttempts: 1 },
  });
  const { queues } = site.client(front.tocsin);
  const pull = () => queues.pull('default', { waitSeconds: 30, leaseSeconds: 3 });
  await pull();
  await front.tocsin.stop('SIGKILL');
  await front.tocsin.start();
  expect(await pull()).toMatchObject([{ triggerId, attempt: 1 }]);
});

it('writes nothing for 1,000 idle workers, serves them, and lets them go when it stops', async () => {
  const prefix = uniquePrefix();
  const { api, tocsin } = await site.dev(kafkaAt(testBrokers(), prefix));
  await tocsin.serving(PARTITIONS);
  const log = new KafkaLog(
    { brokers: testBrokers(), createTopics: false, sessionTimeoutMs: 6000 },
    testHost(),
  );
  site.afterwards(() => log.close());
  const topics = new Topics(prefix, PARTITIONS);
  const places = topics.partitions.flatMap((each) => [topics.inbox(each), topics.journal(each)]);
  const ends = () => Promise.all(places.map((place) => log.endOffset(place)));
  const pulls = (waitSeconds) =>
    Promise.all(
      Array.from({ length: 1000 }, () => api.call('POST', '/v1/queues/idle/pull', { waitSeconds })),
    );
  const pulledIds = (replies) => replies.flatMap(({ json }) => idsOf(json.items));

  await pulls(0);
  const before = await ends();
  expect(pulledIds(await pulls(3))).toEqual([]);
  expect(await ends()).toEqual(before);

  const waiting = pulls(30);
  await until(
    () => api.metric('tocsin_pulls_waiting'),
    (count) => count === 1000,
  );
  const added = await api.addAll(Array(600).fill({ pull: true, queue: 'idle', delaySeconds: 0 }));
  await until(
    () => api.metric('tocsin_pulls_waiting'),
    (count) => count === 400,
  );
  expect(await tocsin.stop('SIGTERM')).toBe(0);
  expect(pulledIds(await waiting).sort()).toEqual(idsOf(added).sort());
});
