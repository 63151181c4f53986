import {
  MAX_HEADERS,
  MAX_HEADERS_BYTES,
  MAX_PAYLOAD_BYTES,
  MAX_URL_LENGTH,
} from '@tocsin/contracts';
import { NOW, SETTINGS, startTestApi } from '../testing/test-api';

const trigger = { callbackUrl: 'https://shop.example/hook', delaySeconds: 60 };

let api;
beforeEach(async () => (api = await startTestApi()));
afterEach(() => api.close());

const configure = (changes, control = api.control) =>
  control.putCaller('shop', { ...SETTINGS, ...changes });
const register = (changes = {}, headers = {}) =>
  api.call('POST', '/v1/triggers', { payload: { ...trigger, ...changes }, headers });
const batch = (triggers) => api.call('POST', '/v1/triggers/batch', { payload: { triggers } });
const stored = () => api.gateway.submissions.flat().map(({ registration }) => registration);
const waitOf = ({ statusCode, headers }) => [statusCode, headers['retry-after']];

describe("a trigger's URL", () => {
  it.each([
    ['https://other.example/hook', {}, 'allowedUrls'],
    ['https://shop.example/hooks', { allowedUrls: ['https://shop.example/hook'] }, 'allowedUrls'],
    ['http://127.0.0.1:8080/', { allowedUrls: ['*'] }, 'privateNetworks'],
    ['http://[fe80::1]/', { allowedUrls: ['*'], reach: 'private' }, 'linkLocal'],
  ])('%s under %j is refused by the rule %s', async (callbackUrl, changes, rule) => {
    await configure(changes);
    const problem = (await register({ callbackUrl })).json();
    expect(problem).toMatchObject({
      status: 403,
      code: 'url_not_allowed',
      field: 'callbackUrl',
      rule,
    });
    expect(problem.detail).toContain(rule);
    expect(stored()).toEqual([]);
  });

  it('is judged for each item of a batch', async () => {
    const { results } = (
      await batch([{ ...trigger, callbackUrl: 'https://a.example' }, trigger])
    ).json();
    expect(results).toMatchObject([
      { httpStatus: 403, error: { rule: 'allowedUrls' } },
      { httpStatus: 201 },
    ]);
  });

  it('is allowed as soon as another instance has allowed it', async () => {
    for (const send of [register, (item) => batch([{ ...trigger, ...item }])]) {
      const callbackUrl = `https://host-${stored().length}.example/`;
      await api.elsewhere((control) => configure({ allowedUrls: [callbackUrl] }, control));
      await send({ callbackUrl });
    }
    expect(stored()).toHaveLength(2);
  });
});

describe("a trigger's topic", () => {
  const to = (topic) => ({ callbackUrl: null, kafka: { topic, headers: { token: 'SECRET' } } });

  it.each([
    ['billing.due', ['shop.*'], 'allowedTopics'],
    ['tocsin.requests', ['*'], 'reservedTopics'],
    ['bank.requests', ['*'], 'reservedTopics'],
  ])('%s under %j is refused by the rule %s', async (topic, allowedTopics, rule) => {
    await api.control.putCaller('bank', { ...SETTINGS, intakeTopics: ['bank.requests'] });
    await configure({ allowedTopics });
    const payload = { ...trigger, ...to(topic) };
    for (const [method, path] of [
      ['POST', ''],
      ['PUT', '/by-key/k'],
      ['PATCH', '/by-key/k'],
    ]) {
      const response = await api.call(method, `/v1/triggers${path}`, { payload });
      expect(response.json()).toMatchObject({ status: 403, code: 'topic_not_allowed', rule });
    }
    expect(stored()).toEqual([]);
  });

  it('is allowed as soon as another instance has allowed it, with its headers sealed', async () => {
    await api.elsewhere((control) => configure({ allowedTopics: ['shop.*'] }, control));
    expect((await register(to('shop.due'))).statusCode).toBe(201);
    expect(JSON.stringify(stored())).not.toContain('SECRET');
  });
});

describe('a registration', () => {
  it('has its header values sealed, and still the same fingerprint each time', async () => {
    const send = () => register({ headers: { 'X-Token': 'SECRET' } }, { 'idempotency-key': 'k' });
    await Promise.all([send(), send()]);
    const [first, second] = stored();
    expect(JSON.stringify(first)).not.toContain('SECRET');
    expect(api.control.openHeader('shop', first.delivery.target.headers[0].value)).toBe('SECRET');
    expect(first.idempotency).toEqual(second.idempotency);
  });

  it("is spread by the caller's jitter, which the answer includes", async () => {
    await configure({ jitterMs: 10_000 });
    const { results } = (await batch(Array(50).fill(trigger))).json();
    const jitters = stored().map(({ fireAt }) => fireAt - NOW - 60_000);
    expect(results.map(({ fireAt }) => Date.parse(fireAt))).toEqual(
      stored().map(({ fireAt }) => fireAt),
    );
    expect(jitters.filter((jitterMs) => jitterMs < 0 || jitterMs > 10_000)).toEqual([]);
    expect(new Set(jitters).size).toBeGreaterThan(40);
  });

  it("is held to the caller's limit on its payload", async () => {
    const payload = 'x'.repeat(100_000);
    expect((await register({ payload })).json().detail).toContain('65536');
    await api.elsewhere((control) => configure({ maxPayloadBytes: 262_144 }, control));
    expect((await register({ payload })).statusCode).toBe(201);
  });

  it('stays under 320 KiB at every limit, with its headers sealed', async () => {
    await configure({ maxPayloadBytes: MAX_PAYLOAD_BYTES });
    const value = 'v'.repeat(MAX_HEADERS_BYTES / MAX_HEADERS - 3);
    await register({
      callbackUrl: 'https://shop.example/'.padEnd(MAX_URL_LENGTH, '€'),
      payload: 'x'.repeat(MAX_PAYLOAD_BYTES - 2),
      headers: Object.fromEntries(
        Array.from({ length: MAX_HEADERS }, (_, index) => [`h${index}`, value]),
      ),
      retry: { backoffSeconds: Array(100).fill(604_800) },
    });
    const [registration] = stored();
    const { payload, ...rest } = registration.delivery;
    const restBytes = Buffer.byteLength(JSON.stringify({ ...registration, delivery: rest }));
    expect(payload.length + restBytes).toBeLessThan(320 * 1024);
  });
});

describe('registersPerSecond', () => {
  it("refuses what is past it, stores none of that, and is one caller's alone", async () => {
    await configure({ registersPerSecond: 3 });
    await batch([trigger, trigger]);
    expect(waitOf(await batch([trigger, trigger]))).toEqual([429, '1']);
    expect((await register()).statusCode).toBe(201);
    expect(waitOf(await register())).toEqual([429, '1']);
    expect(stored()).toHaveLength(3);
    expect((await register({}, { authorization: `Bearer ${api.keys.bank}` })).statusCode).toBe(201);
  });

  it('counts a PUT by key, and not a change', async () => {
    await configure({ registersPerSecond: 1 });
    const send = (method) => api.call(method, '/v1/triggers/by-key/k', { payload: trigger });
    expect([(await send('PUT')).statusCode, (await send('PUT')).statusCode]).toEqual([201, 429]);
    api.gateway.outcomes = [{ type: 'Undecided' }];
    expect((await send('PATCH')).statusCode).toBe(202);
  });

  it('lets a batch that is larger than the rate through, and then waits it off', async () => {
    await configure({ registersPerSecond: 10 });
    expect((await batch(Array(100).fill(trigger))).statusCode).toBe(200);
    expect(waitOf(await register())).toEqual([429, '10']);
    await api.clock.advance(10_000);
    expect((await batch(Array(100).fill(trigger))).statusCode).toBe(200);
  });

  it('may be a fraction, and saves up no more than one burst', async () => {
    await configure({ registersPerSecond: 0.25 });
    await register();
    await api.clock.advance(60_000);
    expect((await register()).statusCode).toBe(201);
    expect(waitOf(await register())).toEqual([429, '4']);
  });
});
