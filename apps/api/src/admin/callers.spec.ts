import { DEFAULT_CALLER_SETTINGS } from '@tocsin/domain';
import { SETTINGS, startTestApi } from '../testing/test-api';

let api;
beforeEach(async () => (api = await startTestApi()));
afterEach(() => api.close());

const admin = (method, path, payload?) =>
  api.call(method, `/v1/admin/callers${path}`, {
    headers: { authorization: `Bearer ${api.keys.admin}` },
    payload,
  });
const statusWith = async (key) =>
  (await api.call('GET', '/v1/queues', { headers: { authorization: `Bearer ${key}` } })).statusCode;

describe('a caller', () => {
  it('is created able to call nothing, and then replaced', async () => {
    expect((await admin('PUT', '/new', { maxPayloadBytes: 1 })).statusCode).toBe(201);
    expect((await admin('PUT', '/new', {})).statusCode).toBe(200);
    expect(api.control.caller('new')).toEqual(DEFAULT_CALLER_SETTINGS);
  });

  it('shows every setting in a form that can be put back', async () => {
    const fields = {
      allowedUrls: ['https://*.shop.example/hooks'],
      allowedTopics: ['orders'],
      kafkaIntake: true,
      intakeTopics: ['new.requests'],
      outcomes: true,
      allowPrivateNetworks: true,
      maxPayloadBytes: 262_144,
      registersPerSecond: 0.5,
      maxConcurrentCalls: 3,
      jitterSeconds: 2.007,
      breaker: { failureRatio: 0.9, windowSeconds: 10, minAttempts: 5, openSeconds: 1.5 },
    };
    await admin('PUT', '/new', fields);
    const shown = (await admin('GET', '/new')).json();
    expect(shown).toEqual({ id: 'new', allowLoopback: false, ...fields });
    expect((await admin('PUT', '/new', shown)).json()).toEqual(shown);
  });

  it.each([
    [{ allowLoopback: true }, 'loopback'],
    [{ allowPrivateNetworks: true, allowLoopback: false }, 'private'],
    [{ allowPrivateNetworks: false, allowLoopback: null }, 'public'],
  ])('with %j has the reach %s', async (fields, reach) => {
    await admin('PUT', '/new', fields);
    expect(api.control.caller('new').reach).toBe(reach);
  });

  it.each([
    ['bank.requests', 409, 'topic_in_use'],
    ['tocsin.requests', 400, 'invalid_field'],
  ])('cannot have %s bound to it', async (topic, status, code) => {
    await admin('PUT', '/bank', { intakeTopics: ['bank.requests'] });
    const problem = (await admin('PUT', '/shop', { intakeTopics: [topic] })).json();
    expect(problem).toMatchObject({ status, code, field: 'intakeTopics' });
    expect([...api.control.intakeTopics()]).toEqual([['bank.requests', 'bank']]);
  });

  it('is listed by id, also if another instance has just made it', async () => {
    await api.elsewhere((control) => control.putCaller('new', SETTINGS));
    const { items } = (await admin('GET', '')).json();
    expect(items.map(({ id }) => id)).toEqual(['bank', 'new', 'shop']);
  });

  it.each([
    [{ allowed_urls: [] }, 'unknown_field', 'allowed_urls', 'allowedUrls'],
    [{ breaker: { openSecs: 1 } }, 'unknown_field', 'breaker.openSecs', 'openSeconds'],
    [{ allowedUrls: 'https://a.example' }, 'invalid_field', 'allowedUrls', 'array'],
    [{ allowedUrls: ['https://a.example', 'a.example'] }, 'invalid_field', 'allowedUrls[1]', 'URL'],
    [{ allowedTopics: ['a b'] }, 'invalid_field', 'allowedTopics[0]', 'topic'],
    [{ allowPrivateNetworks: 'false' }, 'invalid_field', 'allowPrivateNetworks', 'quotes'],
    [{ maxPayloadBytes: 262_145 }, 'invalid_field', 'maxPayloadBytes', '262144'],
    [{ registersPerSecond: 0 }, 'invalid_field', 'registersPerSecond', 'from'],
    [{ id: 'other' }, 'conflicting_fields', 'id', 'path'],
    ['{"jitterSeconds":1,"jitterSeconds":2}', 'duplicate_field', 'jitterSeconds', 'once'],
    ['', 'malformed_json', undefined, 'empty'],
  ])('is not made from %j', async (body, code, field, hint) => {
    const problem = (await admin('PUT', '/new', body)).json();
    expect([problem.code, problem.field]).toEqual([code, field]);
    expect(problem.detail).toContain(hint);
    expect(api.control.caller('new')).toBeUndefined();
  });

  it.each(['a:b', 'a%20b', 'x'.repeat(65)])('cannot have the id %s', async (id) => {
    expect((await admin('PUT', `/${id}`, {})).json()).toMatchObject({ status: 400, field: 'id' });
  });

  it.each([
    ['GET', ''],
    ['GET', '/keys'],
    ['POST', '/keys'],
    ['DELETE', '/keys/any'],
    ['GET', '/signing-secret'],
    ['POST', '/signing-secret'],
  ])('must exist for %s %s', async (method, path) => {
    expect((await admin(method, `/nobody${path}`)).json().code).toBe('caller_not_found');
  });
});

describe('an API key', () => {
  it('is shown once, and works until it is revoked', async () => {
    const issued = await admin('POST', '/shop/keys');
    const { apiKey, keyId } = issued.json();
    expect([issued.statusCode, issued.headers['cache-control']]).toEqual([201, 'no-store']);
    expect(await statusWith(apiKey)).toBe(200);

    const listed = await admin('GET', '/shop/keys');
    expect(listed.json().items).toContainEqual({ keyId, createdAt: '2027-01-01T00:00:00.000Z' });
    expect(listed.body).not.toContain(apiKey);

    expect((await admin('DELETE', `/bank/keys/${keyId}`)).json().code).toBe('key_not_found');
    expect((await admin('DELETE', `/shop/keys/${keyId}`)).statusCode).toBe(200);
    expect([await statusWith(apiKey), await statusWith(api.keys.shop)]).toEqual([401, 200]);
  });

  it('takes no settings', async () => {
    expect((await admin('POST', '/shop/keys', { expiresAt: 1 })).json().code).toBe('unknown_field');
  });
});

describe('a signing secret', () => {
  it('that this process was not given is a 404 which says how to get one', async () => {
    jest.spyOn(api.control, 'signingSecrets').mockReturnValue([]);
    expect((await admin('GET', '/shop/signing-secret')).json()).toMatchObject({
      status: 404,
      detail: expect.stringContaining('rotation'),
    });
  });

  it.each([
    [undefined, 86_400_000],
    [{ overlapSeconds: 60 }, 60_000],
  ])('rotated with %j signs beside the new one for %d ms', async (body, overlapMs) => {
    const read = await admin('GET', '/shop/signing-secret');
    const rotated = await admin('POST', '/shop/signing-secret', body);
    for (const { headers } of [read, rotated]) expect(headers['cache-control']).toBe('no-store');
    expect(rotated.json().signingSecret).toMatch(/^whsec_/);
    expect(rotated.json()).not.toEqual(read.json());
    expect((await admin('GET', '/shop/signing-secret')).json()).toEqual(rotated.json());

    api.clock.step(overlapMs - 1);
    expect(api.control.signingSecrets('shop')).toHaveLength(2);
    api.clock.step(2);
    expect(api.control.signingSecrets('shop')).toHaveLength(1);
  });
});
