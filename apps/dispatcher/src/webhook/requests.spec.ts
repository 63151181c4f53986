import { systemClock } from '@tocsin/system';
import { Webhook } from 'standardwebhooks';
import { Rig } from './testing/rig';
import { seal, SECRET } from '../testing/test-callers';

const PAYLOAD = '{"id":3889108265204450030,"b":1,"2":0,"1":1.0, "é":"🔔"}';

let rig, receiver;
beforeEach(async () => {
  rig = new Rig(systemClock);
  receiver = await rig.receiver(({ response }) => response.end('ok'));
});
afterEach(() => rig.stop());

describe('a webhook request', () => {
  it('names its trigger and attempt', async () => {
    const outcome = await rig.send(`${receiver.url}/holds/é?at=1#part`);
    expect(outcome).toEqual({
      type: 'Tried',
      result: {
        startedAt: expect.any(Number),
        durationMs: expect.any(Number),
        statusCode: 200,
        error: null,
        response: Buffer.alloc(0),
      },
      retryAfterMs: null,
    });
    expect(receiver.arrivals[0].request.url).toBe('/holds/%C3%A9?at=1');
    expect(receiver.arrivals[0].request.headers).toMatchObject({
      'content-type': 'application/json',
      'user-agent': 'Tocsin',
      'x-trigger-id': 'trg_1',
      'x-trigger-attempt': '2',
      'x-trigger-scheduled-at': '2027-01-01T08:07:00.000Z',
      'webhook-id': 'trg_1',
    });
    for (const name of ['x-trigger-key', 'x-schedule-name', 'traceparent']) {
      expect(receiver.arrivals[0].request.headers).not.toHaveProperty(name);
    }
  });

  it.each([
    ["/o'brien?q=O'Brien&r=O%27Brien"],
    ['/a?'],
    ['//a//%7e%2F%zz;b=[c]|d?e=%7e%zz+[f]|{g}^`\\/../?'],
    ['/a?b="<é> c"#d', '/a?b=%22%3C%C3%A9%3E%20c%22'],
    ['/a?b\r\n=c', '/a?b=c'],
    ['/a#b?c', '/a'],
    ['?a', '/?a'],
  ])('asks for %j as it was written, as far as HTTP can', async (...[written, sent = written]) => {
    await rig.send(receiver.url + written);
    expect(receiver.arrivals[0].request.url).toBe(sent);
  });

  it("has one trace context: the caller's own header if it gave one", async () => {
    const traceparent = '00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01';
    const headers = [{ name: 'TraceParent', value: seal('shop', 'mine') }];
    await rig.send(receiver.url, { traceparent });
    await rig.send(receiver.url, { traceparent, headers });
    expect(receiver.arrivals.map(({ request }) => request.headers.traceparent)).toEqual([
      traceparent,
      'mine',
    ]);
  });

  it.each([
    ['orders/7: a+b', 'orders/7: a+b'],
    ['100%25', '100%2525'],
    ['  é🔔  ', '%20 %C3%A9%F0%9F%94%94 %20'],
    ['a\r\nX-Other: 1\t\u007f', 'a%0D%0AX-Other: 1%09%7F'],
  ])('carries the key or schedule name %j so that it can be decoded', async (key, header) => {
    await rig.send(receiver.url, { key, scheduleName: key });
    expect(receiver.arrivals[0].request.headers['x-schedule-name']).toBe(header);
    expect(receiver.arrivals[0].request.headers['x-trigger-key']).toBe(header);
    expect(decodeURIComponent(header)).toBe(key);
  });

  it.each([
    ['POST', 'envelope', PAYLOAD, `{"triggerId":"trg_1","payload":${PAYLOAD}}`],
    ['PUT', 'envelope', 'null', '{"triggerId":"trg_1","payload":null}'],
    ['PATCH', 'envelope', undefined, '{"triggerId":"trg_1"}'],
    ['DELETE', 'raw', PAYLOAD, PAYLOAD],
    ['POST', 'raw', undefined, ''],
    ['GET', 'envelope', PAYLOAD, ''],
  ])('is signed and exact as %s, %s, of %s', async (method, bodyFormat, payload, expected) => {
    await rig.send(receiver.url, { method, bodyFormat, payload });
    const [{ request, body }] = receiver.arrivals;
    expect([request.method, body]).toEqual([method, expected]);
    expect(() => new Webhook(SECRET).verify(body, request.headers)).not.toThrow();
  });

  it('verifies with either secret of a rotation, and no other', async () => {
    rig.callers.secrets = [SECRET, 'c2Vjb25k'];
    await rig.send(receiver.url);
    const [{ request, body }] = receiver.arrivals;
    for (const secret of rig.callers.secrets) new Webhook(secret).verify(body, request.headers);
    expect(() => new Webhook('b3RoZXI=').verify(body, request.headers)).toThrow('No matching');
  });

  it('is not sent unsigned', async () => {
    rig.callers.secrets = [];
    expect(await rig.send(receiver.url)).toMatchObject({ type: 'NotTried' });
    expect(receiver.sockets).toEqual([]);
  });

  it('is not sent with a header that cannot be opened', async () => {
    const headers = [{ name: 'X-Token', value: seal('bank', 'hunter2') }];
    expect(await rig.send(receiver.url, { headers })).toMatchObject({ type: 'NotTried' });
    expect(receiver.sockets).toEqual([]);
  });

  it("lets the caller's headers replace the defaults, but not the reserved ones", async () => {
    const given = { 'content-TYPE': 'text/plain', 'User-Agent': 'Shop', 'X-Tenant': '7' };
    const reserved = { Host: 'other', 'Content-Length': '1', 'X-Trigger-Id': 'trg_2' };
    const headers = Object.entries({ ...given, ...reserved }).map(([name, value]) => ({
      name,
      value: seal('shop', value),
    }));
    await rig.send(receiver.url, { headers });
    expect(receiver.arrivals[0].request.headersDistinct).toMatchObject({
      'content-type': ['text/plain'],
      'user-agent': ['Shop'],
      'x-tenant': ['7'],
      'x-trigger-id': ['trg_1'],
      host: [new URL(receiver.url).host],
    });
  });

  it("turns a URL's credentials into Basic authorization", async () => {
    await rig.send(receiver.url.replace('//', '//me:p%40ss@'));
    expect(receiver.arrivals[0].request.headers.authorization).toBe(`Basic ${btoa('me:p@ss')}`);
  });

  it('fails, quoting nothing, if it cannot be written as HTTP', async () => {
    const headers = [{ name: 'X-Token', value: seal('shop', 'hunter2\r\nX: y') }];
    expect((await rig.send(receiver.url, { headers })).result.error).toBe(
      'a header of the request is not valid HTTP',
    );
    expect((await rig.send('hunter2')).result.error).toBe(
      'the callback URL is not a valid http or https URL',
    );
    expect(receiver.arrivals).toEqual([]);
  });

  it('reports what `done` throws', async () => {
    const bug = new Error('bug');
    await new Promise((resolve) => {
      rig.sender.send(rig.attempt(receiver.url), () => {
        resolve();
        throw bug;
      });
    });
    expect(rig.host.failures.splice(0)).toEqual([bug]);
  });
});
