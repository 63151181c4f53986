import { once } from 'node:events';
import { request } from 'node:http';
import { openApiDocument } from '@tocsin/contracts';
import { SETTINGS, startTestApi } from '../testing/test-api';
import { Authenticator } from './authenticator';

const payload = { callbackUrl: 'https://shop.example/hook', delaySeconds: 60 };
const as = (key) => ({ authorization: `Bearer ${key}` });

describe('access', () => {
  let api;
  beforeEach(async () => (api = await startTestApi()));
  afterEach(() => api.close());

  const guarded = Object.entries(openApiDocument().paths)
    .filter(([path]) => path.startsWith('/v1'))
    .flatMap(([path, methods]) => Object.keys(methods).map((name) => [name.toUpperCase(), path]));

  it.each(guarded)('to %s %s needs a key, whatever the body', async (method, path) => {
    for (const authorization of ['', 'Bearer', 'Bearer wrong-secret', `Basic ${api.keys.shop}`]) {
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
    const headers = as(api.keys[name]);
    const response = await api.call('POST', `/v1/triggers${query}`, { headers, payload });
    expect(response.statusCode).toBe(status);
    const inputs = api.gateway.submissions.flat();
    expect(inputs.map(({ registration }) => registration.caller)).toEqual(callers);
  });

  it('to the cluster is for the admin alone', async () => {
    expect((await api.call('GET', '/v1/admin/cluster')).statusCode).toBe(403);
    const response = await api.call('GET', '/v1/admin/cluster', { headers: as(api.keys.admin) });
    expect(response.json().partitions).toMatchObject([
      { partition: 0, epoch: 7, inboxLag: 2, dispatcherLag: 3, auditor: null },
      { partition: 1, owner: null, inboxLag: null },
    ]);
  });

  it('is refused before the body has come', async () => {
    await api.app.listen(0, '127.0.0.1');
    const headers = { ...as('wrong'), 'content-length': 1000 };
    const sending = request(`${await api.app.getUrl()}/v1/triggers`, { method: 'POST', headers });
    sending.flushHeaders();
    const [response] = await once(sending, 'response');
    expect(response.statusCode).toBe(401);
    sending.destroy();
  });

  it.each(['/%761/admin/callers', '/v1/%61dmin/callers/'])(
    'does not depend on the spelling %s',
    async (url) => {
      expect((await api.app.inject({ url })).statusCode).toBe(401);
      expect((await api.app.inject({ url, headers: as(api.keys.shop) })).statusCode).toBe(403);
    },
  );

  it('with a known key never waits for the log', async () => {
    const catchUp = jest.spyOn(api.control, 'catchUp');
    expect((await api.call('POST', '/v1/triggers', { payload })).statusCode).toBe(201);
    expect(catchUp).not.toHaveBeenCalled();
  });

  it('is open at once to a caller and a key that another instance made', async () => {
    const register = (query, key) =>
      api.call('POST', `/v1/triggers${query}`, { headers: as(key), payload });
    await api.elsewhere((control) => control.putCaller('new', SETTINGS));
    expect(api.control.caller('new')).toBeUndefined();
    expect((await register('?caller=new', api.keys.admin)).statusCode).toBe(201);

    const { apiKey } = await api.elsewhere((control) => control.issueKey('new'));
    expect((await register('', apiKey)).statusCode).toBe(201);
  });

  it('with an unknown key is a 503 while the log cannot say whether it is new', async () => {
    jest.spyOn(api.control, 'catchUp').mockResolvedValue(false);
    expect((await api.call('GET', '/v1/queues', { headers: as('unknown') })).statusCode).toBe(503);
  });

  it('knows whole keys only, and no admin unless one is set', () => {
    const authenticator = new Authenticator(api.control, undefined, undefined);
    const keys = [api.keys.shop.slice(0, -1), `${api.keys.shop}0`, api.keys.admin, 'undefined'];
    expect(keys.filter((key) => authenticator.recognize(`Bearer ${key}`))).toEqual([]);
  });

  it("does not start with an admin key that is empty, or a caller's", () => {
    expect(() => new Authenticator(api.control, '', undefined)).toThrow('not empty');
    expect(() => new Authenticator(api.control, api.keys.shop, undefined)).toThrow('its own');
  });
});
