import assert from 'node:assert/strict';
import { once } from 'node:events';
import { type AddressInfo, createServer, isIPv6 } from 'node:net';
import { eventually } from '../cluster/eventually';
import { Caller } from '../e2e/support/caller';
import { startKafka } from '../kafka';
import { Receiver } from '../support/receiver';
import type { Values } from './helm';
import { LocalRelease } from './local-release';

export type Afterwards = (cleanUp: () => Promise<unknown>) => void;

const CALLER = {
  'settings.TOCSIN_CALLER': 'shop',
  'settings.TOCSIN_ALLOWED_URLS': '*',
  'settings.TOCSIN_ALLOW_PRIVATE_NETWORKS': true,
  'secrets.TOCSIN_API_KEY': { name: 'tocsin', key: 'api-key' },
  'secrets.TOCSIN_SIGNING_SECRET': { name: 'tocsin', key: 'signing-secret' },
};

/** Starts the pods, delivers a webhook, replaces one pod, kills it, and delivers after each. */
export async function checkRunning(
  address: '127.0.0.1' | '::1',
  values: readonly Values[],
  afterwards: Afterwards,
): Promise<void> {
  const ipv6 = isIPv6(address);
  const kafka = await startKafka({ ipv6 });
  afterwards(() => kafka.stop());
  const receiver = await Receiver.start();
  afterwards(() => receiver.close());
  const bridge = createServer((socket) => receiver.server.emit('connection', socket));
  await once(bridge.listen(0, address), 'listening');
  afterwards(() => Promise.resolve(bridge.close()));
  const { port } = bridge.address() as AddressInfo;
  const callbackUrl = `http://${ipv6 ? `[${address}]` : address}:${port}`;

  const release = new LocalRelease();
  afterwards(() => release.dispose());
  const cluster = { 'kafka.brokers': kafka.brokers, 'settings.TOCSIN_PARTITIONS': 4 };
  await release.start(address, [...values, CALLER, cluster]);
  const [front] = release.podsWith('api');
  const last = release.podsWith('processor').at(-1);
  assert(front && last && front !== last);
  const api = new Caller(front.url, release.secrets['tocsin/api-key']);
  const admin = new Caller(front.url, release.secrets['tocsin/admin-key']);
  afterwards(() => Promise.all([api.close(), admin.close()]));

  // An owner is listed only if it has answered a call to its advertised URL.
  const ownersAre = (urls: readonly string[]) =>
    eventually(async () => {
      const { json } = await admin.call('GET', '/v1/admin/cluster');
      const partitions = json.partitions as { owner: string | null }[];
      assert.deepEqual(new Set(partitions.map(({ owner }) => owner?.split('#')[0])), new Set(urls));
    });
  const deliver = async (): Promise<void> => {
    const { triggerId } = await api.add({ callbackUrl, delaySeconds: 0.2 });
    await receiver.receive([triggerId]);
    assert.equal((await api.ended(triggerId)).status, 'delivered');
  };
  const processors = release.podsWith('processor').map(({ url }) => url);
  await ownersAre(processors);
  await deliver();

  await last.stop('SIGTERM');
  assert.match(last.log, /"Stopped"/);
  await last.start();
  await ownersAre(processors);
  await deliver();

  await last.stop('SIGKILL');
  await ownersAre(processors.filter((url) => url !== last.url));
  await deliver();
}
