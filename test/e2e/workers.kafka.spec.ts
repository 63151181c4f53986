import { kafka } from './support/back-ends';
import { idsOf } from './support/caller';
import { sharedSite } from './support/site';
import { until } from './support/until';

const site = sharedSite();

it('shares the partitions and the port among workers, which end together', async () => {
  const { tocsin, api } = await site.prepare({ args: ['dev', ...kafka(), '--workers', '2'] });
  const [receiver] = await Promise.all([site.receiver(), tocsin.start()]);
  await tocsin.log.find(({ workers }) => workers === 2, 'both workers to start');
  const admin = site.admin(tocsin);
  await until(
    async () => (await admin.call('GET', '/v1/admin/cluster')).json.partitions ?? [],
    (partitions) => new Set(partitions.map(({ owner }) => owner).filter(Boolean)).size === 2,
  );

  const triggers = Array.from({ length: 40 }, (_, index) => ({
    callbackUrl: receiver.url,
    delaySeconds: 0.5,
    key: `k${index}`,
    precise: index % 2 === 0,
  }));
  const accepted = await api.addAll(triggers);
  for (const { triggerId, fireAt } of accepted) {
    expect((await api.ended(triggerId)).status).toBe('delivered');
    expect(receiver.arrivalsOf(triggerId)).toHaveLength(1);
    expect(receiver.arrivalsOf(triggerId)[0].at).toBeGreaterThanOrEqual(Date.parse(fireAt));
  }
  const listed = await until(
    async () => (await api.call('GET', '/v1/triggers?status=delivered')).json.items ?? [],
    ({ length }) => length === triggers.length,
  );
  expect(idsOf(listed).sort()).toEqual(idsOf(accepted).sort());
  expect(listed.filter(({ precise }) => precise)).toHaveLength(20);
  expect(await tocsin.stop('SIGTERM')).toBe(0);
});
