import { deferred, silentLogger, systemClock } from '@tocsin/system';
import { selfSignedCertificate } from '../../../../test/kafka/certificate';
import { Watched } from '../../../../test/support/watched';
import { answering, StubRegistry } from '../testing/stub-registry';
import { LOOK_UP_GAP_MS, MAX_CACHED_SCHEMAS, PROBLEM_CACHE_MS, Registry } from './registry';
import { MAX_REFERENCES } from './registry-client';
import { MAX_ANSWER_BYTES } from './registry-http';

const SCHEMA = { type: 'record', name: 'A', fields: [] };
const TEXT = JSON.stringify(SCHEMA);
const TIMEOUT_MS = 31_234;

let stub, registry, stopping, signal, warnings, time, waits, timeOut;

/** Time stands still, every wait is over at once, and a request times out only when told to. */
const clock = {
  ...systemClock,
  monotonic: () => time,
  after(delayMs, callback) {
    if (delayMs === TIMEOUT_MS) {
      timeOut = callback;
      return { cancel: () => undefined };
    }
    waits.push(delayMs);
    return systemClock.after(0, callback);
  },
};

async function open(settings = {}) {
  await registry?.close();
  const logger = { ...silentLogger, warn: (fields) => warnings.push(fields) };
  const all = { ...stub.settings, timeoutMs: TIMEOUT_MS, ...settings };
  registry = await Registry.open(all, { clock, logger, random: { fraction: () => 0.5 } });
}

const firstWarning = () => warnings.find(() => true, 'a warning');

beforeEach(async () => {
  [time, waits, warnings] = [0, [], new Watched()];
  ({ signal } = stopping = new AbortController());
  stub = await StubRegistry.start();
  await open();
});
afterEach(async () => {
  stopping.abort();
  await registry.close();
  registry = undefined;
  stub.close();
});

describe('a look-up', () => {
  it.each([
    ['401', answering(401, { error_code: 40101 }), 'check the credentials'],
    ['403', answering(403, { error_code: 40301 }), '403'],
    ['429', answering(429, {}), '429'],
    ['500', answering(500, { error_code: 40403 }), '500'],
    ['a long error page', answering(503, 'x'.repeat(MAX_ANSWER_BYTES + 1)), '503'],
    ["a proxy's 404", answering(404, '<h1>Not found</h1>'), 'check the URL'],
    ['a 404 for a wrong path', answering(404, { error_code: 404 }), 'check the URL'],
    ['a sign-in page', answering(200, '<form>'), 'check the URL'],
    ['a redirect', answering(302, ''), '302'],
    ['a reset', (response) => response.destroy(), 'connection failed'],
    ['half an answer', (response) => response.write('{', () => response.destroy()), 'failed'],
    ['silence', () => timeOut(), 'no answer within'],
    ['an answer with no end', (response) => response.write('{', timeOut), 'no answer within'],
  ])('waits out %s', async (_name, fault, reason) => {
    const schemaId = stub.add(SCHEMA);
    stub.fault = fault;
    const found = registry.schemaOf(schemaId, signal);

    expect(await firstWarning()).toEqual({ schemaId, reason: expect.stringContaining(reason) });
    stub.fault = undefined;
    expect((await found).type.name).toBe('A');
  });

  it('waits while connections are refused, until its signal aborts', async () => {
    stub.close();
    const found = registry.schemaOf(1, signal);
    expect((await firstWarning()).reason).toContain('ECONNREFUSED');
    stopping.abort(new Error('Stopped'));
    await expect(found).rejects.toThrow('Stopped');
  });

  it('backs off, and complains once', async () => {
    stub.fault = (response) => {
      time += 4000;
      if (stub.requests.length === 7) stub.fault = undefined;
      response.writeHead(503).end();
    };
    await registry.schemaOf(stub.add(SCHEMA), signal);
    expect(waits).toEqual([100, 200, 400, 800, 1600, 3000, 3000].map((full) => full * 0.75));
    expect(warnings.items).toHaveLength(1);
  });

  it('ends at once for one that aborts, and goes on for another', async () => {
    const asked = deferred();
    stub.fault = (response) => asked.resolve(response);
    const leaving = new AbortController();
    const [left, stayed] = [leaving.signal, signal].map((each) => registry.schemaOf(1, each));
    const response = await asked.promise;

    leaving.abort(new Error('Left'));
    await expect(left).rejects.toThrow('Left');
    answering(200, { schema: TEXT })(response);
    expect((await stayed).type.name).toBe('A');
    expect(stub.requests).toHaveLength(1);
  });

  it('follows references', async () => {
    stub.entries.set('/subjects/a/versions/1', { schema: TEXT });
    const schema = { type: 'record', name: 'B', fields: [{ name: 'a', type: 'A' }] };
    const id = stub.add(schema, { references: [{ name: 'A', subject: 'a', version: 1 }] });
    expect((await registry.schemaOf(id, signal)).type.fields[0].type.name).toBe('A');
  });

  const references = (count) =>
    Array.from({ length: count }, (_, index) => ({ name: `N${index}`, subject: 'a', version: 1 }));

  it.each([
    ['not an Avro schema', 'syntax = "proto3";', { schemaType: 'PROTOBUF' }],
    ['not an Avro schema', '{}', { schemaType: 'JSON' }],
    ['undefined type name', '"Nothing"', {}],
    ['call stack', `${'{"type":"array","items":'.repeat(9000)}"int"${'}'.repeat(9000)}`, {}],
    ['larger than', { ...SCHEMA, doc: 'x'.repeat(MAX_ANSWER_BYTES) }, {}],
    ['is gone', SCHEMA, { references: [{ name: 'B', subject: 'b', version: 1 }] }],
    ['more than 32', SCHEMA, { references: references(MAX_REFERENCES + 1) }],
  ])('refuses a schema with "%s"', async (detail, schema, extras) => {
    stub.entries.set('/subjects/a/versions/1', { schema: TEXT });
    expect(await registry.schemaOf(stub.add(schema, extras), signal)).toMatchObject({
      code: 'unusable_schema',
      detail: expect.stringContaining(detail),
    });
  });
});

describe('the caches', () => {
  it('ask once for a flood of one unknown id, and again a moment later', async () => {
    for (let count = 0; count < 1000; count++) {
      expect((await registry.schemaOf(1, signal)).code).toBe('unknown_schema');
    }
    expect(stub.requests).toEqual(['GET /schemas/ids/1']);

    stub.add(SCHEMA);
    time += PROBLEM_CACHE_MS;
    expect((await registry.schemaOf(1, signal)).type.name).toBe('A');
  });

  it('space out the look-ups of different ids', async () => {
    await Promise.all([1, 2, 3, 4].map((id) => registry.schemaOf(id, signal)));
    expect(waits).toEqual([1, 2, 3].map((place) => place * LOOK_UP_GAP_MS));
  });

  it('keep the schemas that were last used', async () => {
    const ids = Array.from({ length: MAX_CACHED_SCHEMAS + 1 }, () => stub.add(SCHEMA));
    for (const id of ids.flatMap((each) => [each, 1])) await registry.schemaOf(id, signal);
    expect(stub.requests.splice(0)).toHaveLength(ids.length);

    for (const id of [1, 3, 2]) await registry.schemaOf(id, signal);
    expect(stub.requests).toEqual(['GET /schemas/ids/2']);
  });
});

describe('registering', () => {
  it('writes only what is missing, and no compatibility level', async () => {
    const id = await registry.idOf('s', TEXT, signal);
    expect(await registry.idOf('s', TEXT, signal)).toBe(id);
    expect(stub.requests.splice(0)).toEqual(['POST /subjects/s', 'POST /subjects/s/versions']);

    await open();
    expect(await registry.idOf('s', TEXT, signal)).toBe(id);
    expect(stub.requests).toEqual(['POST /subjects/s']);
  });

  it('takes one subject at a time', async () => {
    await Promise.all(['a', 'b'].map((subject) => registry.idOf(subject, TEXT, signal)));
    expect(stub.requests.map((request) => request.split('/')[2])).toEqual(['a', 'a', 'b', 'b']);
  });

  it('says why the registry refuses a schema, and keeps trying', async () => {
    stub.fault = answering(409, { message: 'Incompatible with version 1' });
    const id = registry.idOf('s', TEXT, signal);
    expect((await firstWarning()).reason).toContain('Incompatible with version 1');
    stub.fault = undefined;
    expect(await id).toBe(1);
  });
});

describe('security', () => {
  it.each([
    [{ username: 'me', password: 'pä:ss' }, `Basic ${Buffer.from('me:pä:ss').toString('base64')}`],
    [{ token: 'a-token' }, 'Bearer a-token'],
  ])('sends %j, and logs none of it', async (credentials, header) => {
    await open({ credentials });
    stub.fault = (response, { headers }) =>
      answering(401, { message: headers.authorization })(response);
    const id = registry.idOf('s', TEXT, signal);

    expect(await firstWarning()).toEqual({
      subject: 's',
      reason: 'it answered 401 (check the credentials)',
    });
    expect(stub.authorization).toBe(header);
    stub.fault = undefined;
    await id;
  });

  it('checks the certificate of the registry, and shows its own', async () => {
    const { cert, key } = await selfSignedCertificate();
    stub.close();
    stub = await StubRegistry.start({ cert, key, ca: cert, requestCert: true });

    await open({ tls: { cert, key } });
    await expect(registry.register('s', TEXT)).rejects.toThrow('SELF_SIGNED');
    await open({ tls: { ca: cert } });
    await expect(registry.register('s', TEXT)).rejects.toThrow('connection failed');
    await open({ tls: { ca: cert, cert, key } });
    expect(await registry.register('s', TEXT)).toBe(1);
  });
});
