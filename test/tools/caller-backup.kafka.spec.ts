import { Webhook } from 'standardwebhooks';
import { testBrokers, uniquePrefix } from '../kafka';
import { TEST_SECRETS, type TocsinProcess } from '../support/tocsin-process';
import { Workbench } from './workbench';

const ADMIN = TEST_SECRETS.TOCSIN_ADMIN_KEY;
const OLD_SECRET = TEST_SECRETS.TOCSIN_CLUSTER_SECRET;
const NEW_SECRET = 'the-secret-of-the-new-cluster';
const SHOP = '/v1/admin/callers/shop';

async function call(
  service: TocsinProcess,
  key: string,
  method: string,
  path: string,
  body?: object,
) {
  const headers = {
    authorization: `Bearer ${key}`,
    ...(body && { 'content-type': 'application/json' }),
  };
  const response = await fetch(service.url + path, { method, headers, body: JSON.stringify(body) });
  return { status: response.status, ...(await response.json()) };
}

let bench: Workbench;
beforeEach(() => void (bench = new Workbench()));
afterEach(() => bench.dispose());

it('moves callers, keys and queues to a cluster with another secret, and undoes nothing', async () => {
  const receiver = await bench.receiver();
  const old = await bench.service(['serve', '--embedded']);
  await call(old, ADMIN, 'PUT', SHOP, { allowedUrls: [receiver.url], allowPrivateNetworks: true });
  const { apiKey, keyId } = await call(old, ADMIN, 'POST', `${SHOP}/keys`);
  const { signingSecret } = await call(old, ADMIN, 'GET', `${SHOP}/signing-secret`);
  await call(old, apiKey, 'PUT', '/v1/queues/mail', { paused: true });
  const { triggerId } = await call(old, apiKey, 'POST', '/v1/triggers', {
    callbackUrl: receiver.url,
    delaySeconds: 0,
    queue: 'mail',
    priority: 7,
    headers: { 'X-Token': 'open sesame' },
  });
  await old.stop('SIGTERM');

  bench.environment = {};
  const file = await bench.output(['export', '--embedded', '--data-dir', old.dataDir]);
  for (const secret of [apiKey, signingSecret, 'open sesame']) expect(file).not.toContain(secret);

  const kafka = [
    '--kafka',
    testBrokers().join(),
    '--topic-prefix',
    uniquePrefix(),
    '--partitions',
    '2',
  ];
  const importWith = (current: string, previous = '') => {
    bench.environment = {
      TOCSIN_CLUSTER_SECRET: current,
      TOCSIN_PREVIOUS_CLUSTER_SECRETS: previous,
    };
    return bench.run(['import', '-', ...kafka], file);
  };
  expect((await importWith(NEW_SECRET)).stderr).toMatch(/export has values sealed.*Nothing was/s);
  expect((await importWith(NEW_SECRET, OLD_SECRET)).code).toBe(0);
  expect((await importWith(OLD_SECRET)).stderr).toContain('does not use the cluster secret');

  await expect(bench.service(['serve', ...kafka])).rejects.toThrow(
    'This cluster has values sealed',
  );
  const fresh = await bench.service(['serve', ...kafka], { TOCSIN_CLUSTER_SECRET: NEW_SECRET });
  await fresh.serving(2);
  expect(await call(fresh, apiKey, 'GET', `/v1/triggers/${triggerId}`)).toMatchObject({
    status: 'pending',
    queue: 'mail',
    priority: 7,
  });
  expect((await call(fresh, apiKey, 'GET', '/v1/queues')).items).toMatchObject([{ paused: true }]);
  await call(fresh, apiKey, 'PATCH', '/v1/queues/mail', { paused: false });
  await receiver.receive([triggerId]);
  const [{ headers, body }] = receiver.arrivalsOf(triggerId);
  expect(headers['x-token']).toBe('open sesame');
  expect(() => new Webhook(signingSecret).verify(body, headers)).not.toThrow();

  await call(fresh, ADMIN, 'DELETE', `${SHOP}/keys/${keyId}`);
  expect(await importWith(NEW_SECRET, OLD_SECRET)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('has this caller already'),
  });
  expect((await call(fresh, apiKey, 'GET', '/v1/queues')).status).toBe(401);
}, 120_000);
