import { openApiDocument } from '@tocsin/contracts';
import { KEYS, startTestApi } from '../testing/test-api';
import { ConfiguredCallers } from './configured-callers';

const payload = { callbackUrl: 'https://shop.example/hook', delaySeconds: 60 };
const as = (key) => ({ authorization: `Bearer ${key}` });

describe('access', () => {
  let api;
  beforeEach(async () => (api = await startTestApi()));
  afterEach(() => api.app.close());

  const guarded = Object.entries(openApiDocument().paths)
    .filter(([path]) => path.startsWith('/v1'))
    .flatMap(([path, methods]) => Object.keys(methods).map((name) => [name.toUpperCase(), path]));

  it.each(guarded)('to %s %s needs a key, whatever the body', async (method, path) => {
    for (const authorization of ['', 'Bearer', 'Bearer wrong-secret', `Basic ${KEYS.shop}`]) {
      const response = await api.call(method, path, { headers: { authorization }, payload: '{' });
      expect(response.statusCode).toBe(401);
      expect(response.headers['www-authenticate']).toMatch(/^Bearer/);
      expect(response.body).not.toContain('secret');
    }
  });

  it.each([
    ['bank', '', 201, ['bank']],
    ['bank', '?caller=bank', 201, ['bank']],
    ['bank', '?caller=shop', 403, []],
    ['admin', '?caller=bank', 201, ['bank']],
    ['admin', '', 400, []],
    ['admin', '?caller=nobody', 404, []],
    ['admin', '?caller=bank&caller=shop', 400, []],
  ])('with the %s key and "%s" is a %d', async (name, query, status, callers) => {
    const headers = as(KEYS[name]);
    const response = await api.call('POST', `/v1/triggers${query}`, { headers, payload });
    expect(response.statusCode).toBe(status);
    const inputs = api.gateway.submissions.flat();
    expect(inputs.map(({ registration }) => registration.caller)).toEqual(callers);
  });

  it('to the cluster is for the admin alone', async () => {
    expect((await api.call('GET', '/v1/admin/cluster')).statusCode).toBe(403);
    const response = await api.call('GET', '/v1/admin/cluster', { headers: as(KEYS.admin) });
    expect(response.json()).toEqual({ partitions: await api.gateway.partitions() });
  });
});

describe('ConfiguredCallers', () => {
  it('knows whole keys only, and no admin unless one is set', () => {
    const callers = new ConfiguredCallers({ callers: [{ id: 'shop', apiKey: 'abc' }] });
    expect(callers.authenticate('abc')).toEqual({ type: 'Caller', caller: 'shop' });
    expect(['', 'ab', 'abcd', 'undefined'].filter((key) => callers.authenticate(key))).toEqual([]);
  });

  it.each([
    [{ adminKey: '', callers: [] }, 'not empty'],
    [{ adminKey: 'same', callers: [{ id: 'shop', apiKey: 'same' }] }, 'another key'],
    [{ callers: [{ id: 'a:b', apiKey: 'key' }] }, 'caller number 1'],
  ])('refuses %j', (settings, message) => {
    expect(() => new ConfiguredCallers(settings)).toThrow(message);
  });
});
