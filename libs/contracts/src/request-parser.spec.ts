import { DEFAULT_RETRY } from '@tocsin/domain';
import { MAX_BATCH_TRIGGERS, MAX_DELAY_SECONDS, MAX_HEADERS_BYTES } from './limits';
import { orProblem } from './problem';
import { parseBatch, parseKey, parseTrigger, parseUpsert } from './request-parser';

const base = { callbackUrl: 'https://shop.example/hook', delaySeconds: 60 };
const json = (value) => Buffer.from(typeof value === 'string' ? value : JSON.stringify(value));
const parse = (fields, key?) => orProblem(() => parseTrigger(json({ ...base, ...fields }), key));

describe('parseTrigger', () => {
  it('fills in the defaults', () => {
    expect(parse({})).toEqual({
      timing: { delayMs: 60_000 },
      traceparent: null,
      tracestate: null,
      precise: false,
      jitterMs: null,
      expiresAfterMs: null,
      queue: 'default',
      priority: 0,
      key: null,
      tags: [],
      delivery: {
        payloadType: 'json',
        target: {
          type: 'Webhook',
          url: base.callbackUrl,
          method: 'POST',
          headers: [],
          bodyFormat: 'envelope',
          credential: null,
        },
        payload: null,
        timeoutMs: 15_000,
      },
      retry: DEFAULT_RETRY,
      idempotencyKey: null,
    });
    expect(parse({}).retry).toBe(DEFAULT_RETRY);
  });

  it('takes every field', () => {
    const fields = {
      delaySeconds: null,
      fireAt: '2027-01-01T13:30:00+05:30',
      payload: [1],
      method: 'PUT',
      headers: { 'Content-Type': 'text/plain', Absent: null },
      bodyFormat: 'raw',
      retry: { maxAttempts: 2, backoffSeconds: [0, 1.1], jitter: 0 },
      timeoutSeconds: 0.5,
      jitterSeconds: 0,
      expiresAfterSeconds: 1.5,
      queue: 'Mail_1.eu-west',
      priority: 9,
      key: 'hold-7',
      tags: ['b', 'a', 'b'],
    };
    const headers = [{ name: 'Content-Type', value: 'text/plain' }];
    expect(parse(fields, 'k')).toEqual({
      timing: { fireAt: Date.UTC(2027, 0, 1, 8) },
      traceparent: null,
      tracestate: null,
      precise: false,
      jitterMs: 0,
      expiresAfterMs: 1500,
      queue: 'Mail_1.eu-west',
      priority: 9,
      key: 'hold-7',
      tags: ['b', 'a'],
      delivery: {
        payloadType: 'json',
        target: {
          type: 'Webhook',
          url: base.callbackUrl,
          method: 'PUT',
          headers,
          bodyFormat: 'raw',
          credential: null,
        },
        payload: Buffer.from('[1]'),
        timeoutMs: 500,
      },
      retry: { maxAttempts: 2, backoffMs: [0, 1100], jitter: 0 },
      idempotencyKey: 'k',
    });
  });

  it('counts null as absent', () => {
    const names = [
      'fireAt',
      'kafka',
      'key',
      'tags',
      'method',
      'headers',
      'bodyFormat',
      'retry',
      'queue',
      'priority',
      'jitterSeconds',
      'expiresAfterSeconds',
      'precise',
    ];
    expect(parse(Object.fromEntries(names.map((name) => [name, null])))).toEqual(parse({}));
  });

  it.each(['http://[::1]:8080', 'HTTPS://bücher.example/é?to=a@b.example', 'http://my_service/'])(
    'takes the URL %s as it is',
    (callbackUrl) => expect(parse({ callbackUrl }).delivery.target.url).toBe(callbackUrl),
  );

  const manyHeaders = Object.fromEntries(Array.from({ length: 51 }, (_, n) => [`h${n}`, '']));

  it.each([
    [{ callbackUrl: null }, 'missing_field', 'callbackUrl', 'required'],
    [{ callbackUrl: 7 }, 'invalid_field', 'callbackUrl', 'string'],
    [{ callbackUrl: 'ftp://a.example' }, 'invalid_field', 'callbackUrl', 'http://'],
    [{ callbackUrl: 'http:///a.example' }, 'invalid_field', 'callbackUrl', 'host'],
    [{ callbackUrl: 'http://a.example:99999' }, 'invalid_field', 'callbackUrl', 'port'],
    [{ callbackUrl: 'http://a.example/\nx' }, 'invalid_field', 'callbackUrl', 'percent-encode'],
    [{ callbackUrl: 'http://a.example/\ud800' }, 'invalid_field', 'callbackUrl', 'surrogate'],
    [{ callbackUrl: 'http://u:SECRET@a.example' }, 'invalid_field', 'callbackUrl', 'headers'],
    [{ callbackUrl: `http://a/${'x'.repeat(4096)}` }, 'invalid_field', 'callbackUrl', '4096'],
    [{ delaySeconds: null }, 'missing_field', 'delaySeconds', 'fireAt'],
    [{ delaySeconds: -1 }, 'invalid_field', 'delaySeconds', 'from 0'],
    [{ delaySeconds: '60' }, 'invalid_field', 'delaySeconds', 'without quotes'],
    [{ delaySeconds: MAX_DELAY_SECONDS + 1 }, 'invalid_field', 'delaySeconds', 'to 315619200'],
    [{ fireAt: '2027-01-01T00:00Z' }, 'conflicting_fields', 'fireAt', 'only one'],
    [{ fireAt: '2027-01-01T13:30:00' }, 'invalid_field', 'fireAt', 'offset'],
    [{ fireAt: '2027-02-30T00:00Z' }, 'invalid_field', 'fireAt', 'exists'],
    [{ fireAt: 1798790400 }, 'invalid_field', 'fireAt', 'RFC 3339'],
    [{ method: 'TRACE' }, 'invalid_field', 'method', 'POST, PUT'],
    [{ method: 'GET', payload: null }, 'conflicting_fields', 'payload', 'GET'],
    [{ headers: [] }, 'invalid_field', 'headers', 'object'],
    [{ headers: { A: 1 } }, 'invalid_field', 'headers.A', 'string'],
    [{ headers: { A: 'SECRET\r\nB: 1' } }, 'invalid_field', 'headers.A', 'line break'],
    [{ headers: { A: '\ud800' } }, 'invalid_field', 'headers.A', 'ASCII'],
    [{ headers: { 'A: SECRET': '' } }, 'invalid_field', 'headers.A…', 'header name'],
    [{ headers: { a: '', A: '' } }, 'invalid_field', 'headers.A', 'twice'],
    [{ headers: { HOST: '' } }, 'invalid_field', 'headers.HOST', 'reserved'],
    [{ headers: { 'X-Trigger-Id': '' } }, 'invalid_field', 'headers.X-Trigger-Id', 'reserved'],
    [{ headers: { 'webhook-id': '' } }, 'invalid_field', 'headers.webhook-id', 'reserved'],
    [{ headers: manyHeaders }, 'invalid_field', 'headers', '50'],
    [{ headers: { A: 'x'.repeat(MAX_HEADERS_BYTES) } }, 'invalid_field', 'headers', '16384'],
    [{ retry: 3 }, 'invalid_field', 'retry', 'object'],
    [{ retry: { maxAttempts: 1.5 } }, 'invalid_field', 'retry.maxAttempts', 'whole'],
    [{ retry: { backoffSeconds: [] } }, 'invalid_field', 'retry.backoffSeconds', '1 to 100'],
    [{ retry: { backoffSeconds: [1, -1] } }, 'invalid_field', 'retry.backoffSeconds[1]', 'from 0'],
    [{ retry: { jitter: 25 } }, 'invalid_field', 'retry.jitter', '0 to 1'],
    [{ timeoutSeconds: 0 }, 'invalid_field', 'timeoutSeconds', '300'],
    [{ callbackUrl: null, callback_url: '' }, 'unknown_field', 'callback_url', 'is callbackUrl'],
    [{ retry: { attempts: 1 } }, 'unknown_field', 'retry.attempts', 'is maxAttempts'],
    [{ idempotencyKey: 'k' }, 'unknown_field', 'idempotencyKey', 'Idempotency-Key header'],
    ...['', 'a:b', 'é', '..', 'x'.repeat(65)].map((queue) => [
      { queue },
      'invalid_field',
      'queue',
      'letters',
    ]),
    ...[7, '', '🔔'.repeat(201), 'a\nb', '\ud800'].flatMap((name) => [
      [{ key: name }, 'invalid_field', 'key', '1 to 200'],
      [{ tags: ['a', name] }, 'invalid_field', 'tags[1]', '1 to 200'],
    ]),
    [{ key: '..' }, 'invalid_field', 'key', 'path'],
    [{ tags: 'a' }, 'invalid_field', 'tags', 'array'],
    [{ tags: [null] }, 'invalid_field', 'tags[0]', 'text'],
    [{ tags: [...'abcdefghijk'] }, 'invalid_field', 'tags', 'up to 10'],
    [{ tag: 'a' }, 'unknown_field', 'tag', 'is tags'],
    [{ priority: 10 }, 'invalid_field', 'priority', '0 to 9'],
    [{ priority: 0.5 }, 'invalid_field', 'priority', 'whole'],
    [{ jitterSeconds: -1 }, 'invalid_field', 'jitterSeconds', 'from 0'],
    [{ expiresAfterSeconds: 0 }, 'invalid_field', 'expiresAfterSeconds', 'from 0.001'],
    [{ precise: 'yes' }, 'invalid_field', 'precise', 'true or false'],
  ])('refuses case %#, naming the field and the fix', (fields, code, field, fix) => {
    const problem = parse(fields);
    expect(problem).toMatchObject({
      status: 400,
      code,
      field,
      detail: expect.stringContaining(fix),
    });
    expect(JSON.stringify(problem)).not.toContain('SECRET');
  });

  it('refuses a number that overflows', () => {
    const body = json('{"callbackUrl":"http://a.example","delaySeconds":1e999}');
    expect(orProblem(() => parseTrigger(body)).field).toBe('delaySeconds');
  });

  it.each([
    ['order-7', 'order-7'],
    ['"order-7"', 'order-7'],
    ['"a \\"b\\" \\\\"', 'a "b" \\'],
    [Buffer.from('café').toString('latin1'), 'café'],
  ])('reads the idempotency key %s', (header, key) => {
    expect(parse({}, header).idempotencyKey).toBe(key);
  });

  it.each(['', '""', 'a\tb', 'x'.repeat(256)])('refuses bad idempotency key %#', (header) => {
    expect(parse({}, header)).toMatchObject({ status: 400, field: 'Idempotency-Key' });
  });
});

describe('a key', () => {
  it.each(['a/b', '../x', '...', '100%', '%2F', ' a ', 'ключ', '🔔'.repeat(200), '__proto__'])(
    'is kept as it is, in a body and in a path (%#)',
    (key) => expect([parse({ key }).key, parseKey(key)]).toEqual([key, key]),
  );

  const upsert = (key, fields) =>
    orProblem(() => parseUpsert(key, json({ ...base, ...fields }), 'i'));

  it.each([undefined, null, 'k'])("is the path's in a PUT whose body has %s", (key) => {
    expect(upsert('k', { key })).toEqual(parse({ key: 'k' }, 'i'));
  });

  it.each([
    ['k', { key: 'K' }, 'conflicting_fields'],
    ['a\0', {}, 'invalid_field'],
  ])('is refused in a PUT (%#)', (key, fields, code) => {
    expect(upsert(key, fields)).toMatchObject({ code, field: 'key' });
  });
});

describe('parseBatch', () => {
  it('lets a bad item fail alone', () => {
    const good = JSON.stringify(base);
    const items = [
      good,
      'null',
      `{"payload":${'['.repeat(600)}${']'.repeat(600)}}`,
      '{"payload":1,"payload":2}',
      '{"payload":"\xff"}',
      JSON.stringify({ ...base, idempotencyKey: '\ud800' }),
      good,
    ];
    const results = parseBatch(Buffer.from(`{"triggers":[${items.join()}]}`, 'latin1'));
    expect(results.map(({ code }) => code)).toEqual([
      undefined,
      'invalid_field',
      'nested_too_deeply',
      'duplicate_field',
      'invalid_utf8',
      'invalid_field',
      undefined,
    ]);
  });

  it('takes a full batch and an empty one', () => {
    const triggers = Array(MAX_BATCH_TRIGGERS).fill(base);
    expect(parseBatch(json({ triggers }))).toHaveLength(MAX_BATCH_TRIGGERS);
    expect(parseBatch(json({ triggers: [] }))).toEqual([]);
  });

  it.each([
    ['missing_field', {}, 'triggers'],
    ['invalid_field', { triggers: {} }, 'triggers'],
    ['unknown_field', { trigger: [] }, 'trigger'],
    ['duplicate_field', '{"triggers":[],"triggers":[]}', 'triggers'],
    ['malformed_json', '{"triggers":[{},{"a":}]}', 'triggers[1]'],
    ['batch_too_large', { triggers: Array(MAX_BATCH_TRIGGERS + 1).fill({}) }, 'triggers'],
  ])('refuses the whole with %s', (code, body, field) => {
    expect(orProblem(() => parseBatch(json(body)))).toMatchObject({ code, field });
  });
});
