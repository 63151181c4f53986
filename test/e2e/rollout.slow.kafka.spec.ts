import { RewritingProxy } from '../../libs/log/src/kafka/testing/rewriting-proxy';
import { testBrokers, uniquePrefix } from '../kafka';
import { kafkaAt } from './support/back-ends';
import { PARTITIONS, sharedSite } from './support/site';
import { until } from './support/until';

const site = sharedSite();
afterEach(() => site.close());

const statusOf = async ({ api }, path) => (await api.call('GET', path)).status;
const opens = (instance) =>
  until(
    () => statusOf(instance, '/rolloutz'),
    (status) => status === 200,
  );
const later = { callbackUrl: 'http://127.0.0.1:1', delaySeconds: 3600 };

/** A process with an empty disk, whose restore lasts until `release` is called. */
async function restoring(prefix, flags = [], groupName = 'processor') {
  const proxy = await RewritingProxy.start(testBrokers()[0]);
  site.afterwards(() => proxy.stop());
  // It cannot read an empty answer, and so keeps asking for the journal.
  proxy.rewrites.Fetch = (body) => (body.includes(`${prefix}journal`) ? Buffer.alloc(0) : body);
  const instance = await site.dev([
    ...kafkaAt([proxy.address], prefix),
    '--log-level',
    'debug',
    ...flags,
  ]);
  await instance.tocsin.log.find(
    ({ group, active = [], standby = [] }) =>
      group === prefix + groupName && active.length + standby.length > 0,
    'a partition to be assigned',
  );
  return { ...instance, release: () => delete proxy.rewrites.Fetch };
}

async function firstProcess(prefix) {
  const first = await site.dev(kafkaAt(testBrokers(), prefix));
  await opens(first);
  await first.tocsin.serving(PARTITIONS);
  return first;
}

it.each([
  ['--roles api,processor', 'processor'],
  ['--roles api,audit', 'history'],
  ['--workers 2', 'processor'],
])('holds back a newcomer with %s until it is warm', async (flags, group) => {
  const prefix = uniquePrefix();
  const first = await firstProcess(prefix);
  const second = await restoring(prefix, flags.split(' '), group);

  await second.api.add(later);
  for (let probes = 0; probes < 6; probes++) {
    // Each has a connection of its own, so that the workers take turns.
    const { status, text } = await site.caller(second.tocsin).call('GET', '/rolloutz');
    expect([status, text]).toEqual([503, expect.stringContaining('not yet warm')]);
  }
  expect(await statusOf(second, '/readyz')).toBe(200);
  expect(await statusOf(second, '/healthz')).toBe(200);
  expect(await statusOf(first, '/rolloutz')).toBe(200);

  second.release();
  await opens(second);
});

it('keeps the API ready when every disk is lost, and no process without that role', async () => {
  const prefix = uniquePrefix();
  await (await firstProcess(prefix)).tocsin.stop('SIGTERM');
  const withApi = await restoring(prefix);
  const withoutApi = await restoring(prefix, ['--roles', 'processor']);

  await opens(withApi);
  await withApi.api.add(later);
  expect(await withApi.api.metric('tocsin_partitions_warm')).toBe(0);
  expect(await statusOf(withoutApi, '/rolloutz')).toBe(503);
});

it('opens for a process that is given no partition', async () => {
  const prefix = uniquePrefix();
  const flags = [...kafkaAt(testBrokers(), prefix), '--partitions', '1', '--standbys', '0'];
  const first = await site.dev(flags);
  await first.tocsin.serving(1);
  const spare = await site.dev([...flags, '--roles', 'processor']);
  await opens(spare);
  expect(await spare.api.metric('tocsin_partitions_warm')).toBe(0);
});
