import { once } from 'node:events';
import { createServer } from 'node:http';
import { MAX_BODY_BYTES, PROBLEM_CONTENT_TYPE, problemOf } from '@tocsin/contracts';
import { NOW, SETTINGS, startTestApi } from '../testing/test-api';
import { digestOfBody, MAX_CALL_AGE_MS, PASSED_ON_HEADER, signCall } from './call-signature';
import { ANSWER_WITHIN_MS } from './outgoing-call';
import { MAX_WAITING } from './waiting-calls';

const secret = 'a secret of all regions';
const TRIGGER = { callbackUrl: 'https://shop.example/hook', delaySeconds: 60 };
const TRACEPARENT = `00-${'1'.repeat(32)}-${'2'.repeat(16)}-01`;

const regionOf = (name, peers) =>
  startTestApi(undefined, undefined, { name, secret, peers: new Map(Object.entries(peers)) });
const register = (api, fields, query = '', headers = {}) =>
  api.call('POST', `/v1/triggers${query}`, { payload: { ...TRIGGER, ...fields }, headers });
const batch = (api, regions) =>
  api.call('POST', '/v1/triggers/batch', {
    payload: { triggers: regions.map((region) => ({ ...TRIGGER, region })) },
  });
const stored = (api) => api.gateway.submissions.flat().map(({ registration }) => registration);

/** `eu` is called, `us` is a region too, and `mock` answers only as a test says. */
let eu, us, mock;
beforeEach(async () => {
  mock = createServer().listen(0, '127.0.0.1');
  await once(mock, 'listening');
  const mockUrl = `http://127.0.0.1:${mock.address().port}/under`;
  us = await regionOf('us', { mock: mockUrl });
  await us.app.listen(0, '127.0.0.1');
  const usUrl = await us.app.getUrl();
  eu = await regionOf('eu', { us: usUrl, mock: mockUrl, misnamed: usUrl });
});
afterEach(async () => {
  mock.close().closeAllConnections();
  await Promise.all([eu.close(), us.close()]);
});

describe('choosing the region', () => {
  it.each([
    ['the query', {}, '?region=us'],
    ['the body', { region: 'us' }, ''],
    ['both', { region: 'us' }, '?region=us'],
  ])('passes on a register that names it in %s', async (_, fields, query) => {
    const response = await register(eu, fields, query, { traceparent: TRACEPARENT });
    expect(response.json()).toMatchObject({ status: 'pending', region: 'us' });
    expect(response.headers['tocsin-region']).toBe('us');
    expect(stored(us)).toMatchObject([{ caller: 'shop', traceparent: TRACEPARENT }]);
    expect(stored(eu)).toEqual([]);
  });

  it('finds a field whose name has an escape', async () => {
    const payload = JSON.stringify({ ...TRIGGER, region: 'us' }).replace('reg', '\\u0072eg');
    expect((await eu.call('POST', '/v1/triggers', { payload })).json().region).toBe('us');
  });

  it.each([
    [{}, ''],
    [{ region: null }, ''],
    [{ region: 'eu' }, '?region=eu'],
    [{ payload: { region: 'us' } }, ''],
  ])('keeps %j with the query "%s"', async (fields, query) => {
    expect((await register(eu, fields, query)).json().region).toBe('eu');
    expect([stored(eu).length, stored(us).length]).toEqual([1, 0]);
  });

  it.each(['eu', 'us'])('refuses a body that differs from ?region=%s', async (asked) => {
    const response = await register(eu, { region: 'mock' }, `?region=${asked}`);
    expect(response.json()).toMatchObject({ code: 'conflicting_fields', field: 'region' });
    expect([...stored(eu), ...stored(us)]).toEqual([]);
  });

  it('passes on a batch whole, or keeps it and refuses the items of other regions', async () => {
    expect((await batch(eu, ['us', 'us'])).json().region).toBe('us');
    const { region, results } = (await batch(eu, ['us', 'eu', undefined, 'mars'])).json();
    const codes = results.map(({ error }) => error?.code);
    expect(codes).toEqual(['conflicting_fields', undefined, undefined, 'unknown_region']);
    expect(results[0].error.detail).toContain('a batch whose items all name us');
    expect([region, stored(eu).length, stored(us).length]).toEqual(['eu', 2, 2]);
  });

  it.each([
    [{ region: 'US' }, ''],
    [{}, '?region=US'],
  ])('says which regions there are, for %j and "%s"', async (fields, query) => {
    const plain = await startTestApi();
    const answers = [await register(eu, fields, query), await register(plain, fields, query)];
    await plain.close();
    expect(answers.map((answer) => answer.json())).toMatchObject([
      { code: 'unknown_region', detail: expect.stringContaining('eu, misnamed, mock, us.') },
      { code: 'unknown_region', detail: expect.stringContaining('knows none') },
    ]);
    expect(answers.map(({ headers }) => headers['tocsin-region'])).toEqual(['eu', undefined]);
  });

  it('checks the key first', async () => {
    const { statusCode } = await register(eu, {}, '?region=us', { authorization: 'Bearer no' });
    expect([statusCode, stored(us)]).toEqual([401, []]);
  });

  it('lets the admin act as a caller that only the other region has', async () => {
    await us.control.putCaller('abroad', SETTINGS);
    const headers = { authorization: `Bearer ${eu.keys.admin}` };
    await register(eu, { region: 'us' }, '?caller=abroad', headers);
    expect(stored(us)).toMatchObject([{ caller: 'abroad' }]);
  });
});

describe('a call that arrives', () => {
  const body = JSON.stringify(TRIGGER);
  function arrive({ url = '/v1/triggers', signed = body, payload = signed, headers, ...claims }) {
    const line = { method: 'POST', url };
    const bodyDigest = digestOfBody(Buffer.from(signed));
    const all = { to: 'us', at: NOW, caller: 'shop', headers: {}, bodyDigest, ...claims };
    const header = signCall(claims.secret ?? secret, line, all);
    return us.app.inject({ ...line, payload, headers: { ...headers, [PASSED_ON_HEADER]: header } });
  }

  it.each([
    ['is forged', 401, { secret: 'a guess' }],
    ['is stale', 401, { at: NOW - MAX_CALL_AGE_MS - 1 }],
    ['has another body', 401, { payload: body.replace('60', '61') }],
    ['has lost its body', 401, { payload: '' }],
    ['is of an unknown caller', 404, { caller: 'nobody' }],
    ["is a caller's, on a route of the admin", 403, { url: '/v1/admin/cluster/upgrade' }],
    ['names a third region', 400, { signed: JSON.stringify({ ...TRIGGER, region: 'mock' }) }],
  ])('is refused if it %s', async (_, status, call) => {
    expect([(await arrive(call)).statusCode, stored(us)]).toEqual([status, []]);
  });

  it('has only the headers that were signed', async () => {
    await arrive({ headers: { 'idempotency-key': 'added', traceparent: TRACEPARENT } });
    expect(stored(us)).toMatchObject([{ idempotency: null, traceparent: null }]);
  });
});

describe('a region in trouble', () => {
  const expectUnavailable = (response, detail) => {
    expect(response.json()).toMatchObject({ status: 503, detail: expect.stringMatching(detail) });
    expect([response.headers['tocsin-region'], stored(eu), stored(us)]).toEqual(['eu', [], []]);
  };

  it('gets neither the key nor the secret, and its Retry-After comes back', async () => {
    const answer = register(eu, { region: 'mock' });
    const [request, response] = await once(mock, 'request');
    const headers = { 'tocsin-region': 'mock', 'retry-after': '7' };
    response.writeHead(429, { ...headers, 'content-type': PROBLEM_CONTENT_TYPE });
    response.end(JSON.stringify(problemOf('rate_limited', 'Too fast.')));
    expect(await answer).toMatchObject({ statusCode: 429, headers });
    const claims = Buffer.from(request.headers[PASSED_ON_HEADER].split('.')[0], 'base64url');
    const sent = [...request.rawHeaders, claims].join();
    for (const hidden of [eu.keys.shop, secret]) expect(sent).not.toContain(hidden);
    expect(request.url).toBe('/under/v1/triggers');
  });

  it('is reported if another region has its URL', async () => {
    expectUnavailable(await register(eu, { region: 'misnamed' }), /region us did/);
  });

  it('is reported if a proxy answers for it', async () => {
    mock.on('request', (_, response) => response.writeHead(502).end('Bad gateway'));
    expectUnavailable(await register(eu, { region: 'mock' }), /a 502 .* may still take effect/);
  });

  it('is given up on when it hangs, and holds up no large local request meanwhile', async () => {
    const count = MAX_WAITING.ofOneCaller.bytes / MAX_BODY_BYTES;
    const payload = JSON.stringify(TRIGGER).padEnd(MAX_BODY_BYTES);
    const send = (region) => eu.call('POST', `/v1/triggers?region=${region}`, { payload });
    const hung = [];
    while (hung.length < count) {
      hung.push(send('mock'));
      await once(mock, 'request');
    }
    expect((await send('mock')).json().code).toBe('rate_limited');
    expect((await send('eu')).statusCode).toBe(201);
    eu.gateway.submissions.length = 0;
    await eu.clock.advance(ANSWER_WITHIN_MS);
    for (const answer of await Promise.all(hung)) expectUnavailable(answer, /did not answer in 20/);
  });
});

describe('a long poll', () => {
  const [path, payload] = ['/v1/queues/mail/pull?region=mock', '{"waitSeconds":30}'];

  it('has its wait on top of the time limit', async () => {
    const answer = eu.call('POST', path, { payload });
    await once(mock, 'request');
    await eu.clock.advance(ANSWER_WITHIN_MS + 30_000);
    expect((await answer).json().detail).toContain('did not answer in 50 s');
  });

  it.each(['its worker hangs up', 'this process stops'])('ends there when %s', async (cause) => {
    await eu.app.listen(0, '127.0.0.1');
    const worker = new AbortController();
    const answer = fetch((await eu.app.getUrl()) + path, {
      method: 'POST',
      headers: { authorization: `Bearer ${eu.keys.shop}` },
      body: payload,
      signal: worker.signal,
    }).then(
      (response) => response.text(),
      () => 'none',
    );
    const [, response] = await once(mock, 'request');
    const stops = cause === 'this process stops';
    await Promise.all([once(response, 'close'), stops ? eu.app.close() : worker.abort()]);
    expect(await answer).toBe(stops ? '{"items":[]}' : 'none');
  });
});
