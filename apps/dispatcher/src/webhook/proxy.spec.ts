import { systemClock } from '@tocsin/system';
import { Rig } from './testing/rig';

// The proxy here is a loopback server that answers for itself. No name below is ever connected to.
const HOOK = 'http://shop.example/hooks';

let servers, rig;
afterEach(() => Promise.all([servers.stop(), rig.stop()]));

async function proxyAnswering(status, resolve) {
  servers = new Rig(systemClock);
  const proxy = await servers.receiver(({ response }) => response.writeHead(status).end());
  rig = new Rig(systemClock, { proxy: proxy.url, resolve });
  rig.callers.set('shop', { reach: 'public' });
  return proxy;
}

it.each([
  ['a public address', async () => ['93.184.216.34']],
  ['no address that can be seen from here', () => Promise.reject(new Error('ENOTFOUND'))],
])('hands the proxy a name that has %s', async (_, resolve) => {
  const proxy = await proxyAnswering(200, resolve);
  expect(await rig.send(HOOK)).toMatchObject({ result: { statusCode: 200 } });
  expect(proxy.arrivals.map(({ request }) => request.url)).toEqual([HOOK]);
});

it.each(['10.0.0.7', '169.254.0.7'])(
  'refuses a name that also has the address %s',
  async (address) => {
    const proxy = await proxyAnswering(200, async () => ['93.184.216.34', address]);
    expect(await rig.send(HOOK)).toMatchObject({
      result: { error: expect.stringMatching(/private|link-local/) },
    });
    expect(proxy.sockets).toEqual([]);
  },
);

it('spends no attempt when the proxy wants another password', async () => {
  await proxyAnswering(407, async () => []);
  expect(await rig.send(HOOK)).toEqual({
    type: 'NotTried',
    reason: expect.stringContaining('password'),
  });
});

it('sends no credential that was changed while its attempt waited', async () => {
  const proxy = await proxyAnswering(200, async () => []);
  const attempt = { ...rig.attempt(HOOK), proof: { headers: [], isCurrent: () => false } };
  const outcome = await new Promise((resolve) => rig.sender.send(attempt, resolve));
  expect([outcome.type, proxy.arrivals]).toEqual(['NotTried', []]);
});
