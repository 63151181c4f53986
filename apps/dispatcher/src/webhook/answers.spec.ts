import { execFileSync } from 'node:child_process';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer, Socket } from 'node:net';
import { brotliCompressSync, constants, deflateSync, gzipSync } from 'node:zlib';
import { MAX_RESPONSE_BYTES } from '@tocsin/domain';
import { systemClock } from '@tocsin/system';
import { MAX_INFLATED_BYTES } from './content-encoding';
import { closeOf, Rig } from './testing/rig';

let rig;
beforeEach(() => (rig = new Rig(systemClock)));
afterEach(() => {
  jest.restoreAllMocks();
  return rig.stop();
});

const replying = (reply) =>
  rig.listen(createServer((socket) => socket.once('data', () => socket.end(reply))));

describe("a receiver's answer", () => {
  it('fails on a redirect, which is not followed', async () => {
    const receiver = await rig.receiver(({ response }, index) =>
      response.writeHead(index === 0 ? 302 : 200, { Location: '/page' }).end(),
    );
    expect((await rig.send(receiver.url)).result).toMatchObject({
      statusCode: 302,
      error: 'the receiver answered 302; redirects are not followed',
    });
    expect(receiver.arrivals).toHaveLength(1);
  });

  it.each([
    ['120', 120_000],
    ['Fri, 01 Jan 2100 00:00:00 GMT', 86_400_000],
    [['7', '9'], 7000],
    ['nonsense', null],
  ])('passes on Retry-After: %s', async (header, retryAfterMs) => {
    const { url } = await rig.receiver(({ response }) =>
      response.writeHead(429, { 'Retry-After': header }).end('slow down'),
    );
    expect(await rig.send(url)).toMatchObject({
      result: { statusCode: 429, response: Buffer.from('slow down') },
      retryAfterMs,
    });
  });

  it('is not read to its end if it has none', async () => {
    const { url, sockets } = await rig.receiver(({ response }) => {
      response.writeHead(500).write('start');
      const pour = () => response.write('x'.repeat(10_000), (error) => error ?? setImmediate(pour));
      pour();
    });
    const { result } = await rig.send(url, { timeoutMs: 300_000 });
    expect(String(result.response)).toBe('start'.padEnd(MAX_RESPONSE_BYTES, 'x'));
    await closeOf(sockets[0]);
  });

  const page = Array.from({ length: 9000 }, (_, line) => `No order ${line ** 3}.`).join('\n');
  const bomb = Buffer.alloc(MAX_INFLATED_BYTES + 1);
  const quickBrotli = (text) =>
    brotliCompressSync(text, { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } });

  it.each([
    ['gzip', 'its text', gzipSync('No such order.'), 'No such order.'],
    ['X-Gzip', 'the start of a long text', gzipSync(page), page],
    ['deflate', 'the start of a long text', deflateSync(page), page],
    ['br', 'the start of a long text', quickBrotli(page), page],
    ['gzip', 'a body that is not compressed', page, page],
    ['zstd', 'the bytes', page, page],
    ['gzip', 'the bytes of what inflates too far', gzipSync(bomb), gzipSync(bomb)],
    ['br', 'the bytes of what inflates too far', quickBrotli(bomb), quickBrotli(bomb)],
  ])('that is a 500 in %s leaves %s', async (encoding, _name, body, kept) => {
    const { url } = await rig.receiver(({ response }) =>
      response.writeHead(500, { 'Content-Encoding': encoding }).end(body),
    );
    const { response } = (await rig.send(url)).result;
    expect(response).toEqual(Buffer.from(kept).subarray(0, MAX_RESPONSE_BYTES));
  });

  it('is inflated if it holds a token', async () => {
    const token = gzipSync('{"access_token":"abc","token_type":"Bearer"}');
    const { url } = await rig.receiver(({ response }) =>
      response.writeHead(200, { 'Content-Encoding': 'gzip' }).end(token),
    );
    const client = { tokenUrl: url, clientId: 'a', clientSecret: 'b', scope: null, audience: null };
    expect(JSON.stringify(await rig.sender.requestToken('shop', client))).toContain('abc');
  });

  it.each([
    ['SSH-2.0-OpenSSH\r\n', 'the answer is not valid HTTP'],
    ['HTTP/1.1 103 Early Hints\r\n\r\n', 'the connection was closed before an answer came'],
    ['', 'the connection was closed before an answer came'],
  ])('fails, after one request, if it is %j', async (reply, error) => {
    const { url, sockets } = await replying(reply);
    expect((await rig.send(url)).result).toMatchObject({ statusCode: null, error });
    expect(sockets).toHaveLength(1);
  });

  const OK = 'HTTP/1.1 200 OK\r\n';

  it('closes an idle socket before the time that the receiver names', async () => {
    const reply = `${OK}Keep-Alive: timeout=1\r\nContent-Length: 0\r\n\r\n`;
    const { url, sockets } = await rig.listen(
      createServer((socket) => socket.on('data', () => socket.write(reply))),
    );
    const setTimeout = jest.spyOn(Socket.prototype, 'setTimeout');
    await rig.send(url);
    await closeOf(sockets[0]);
    expect(setTimeout.mock.calls).toEqual([[500]]);
  });

  it('keeps its socket if it only overtakes the report of the write, as over TLS', async () => {
    const connectSlowToReport = ({ port, onData }) => {
      const socket = connect(port, '127.0.0.1').on('data', (bytes) => onData(bytes, bytes.length));
      const write = socket._write.bind(socket);
      socket._write = (chunk, encoding, report) =>
        write(chunk, encoding, () =>
          socket.prependOnceListener('data', () => setImmediate(report)),
        );
      return Object.assign(socket, { encrypted: true });
    };
    rig = new Rig(systemClock, { connect: connectSlowToReport });
    const { url, sockets } = await rig.receiver(({ response }) => response.end());
    for (let count = 0; count < 3; count++) expect((await rig.send(url)).result.error).toBeNull();
    expect(sockets).toHaveLength(1);
  });

  it('is not taken from what followed the last answer in one read of TLS', async () => {
    const connectByRecords = ({ port, onData }) => {
      const socket = connect(port, '127.0.0.1').on('data', (bytes) => {
        for (const record of String(bytes).split(/(?=HTTP)/)) {
          onData(Buffer.from(record), record.length);
        }
      });
      return Object.assign(socket, { encrypted: true });
    };
    rig = new Rig(systemClock, { connect: connectByRecords, connectionsInAll: 1 });
    const [refusal, surplus] = ['HTTP/1.1 500 No\r\n', OK].map(
      (line) => `${line}Content-Length: 0\r\n\r\n`,
    );
    const { url } = await rig.listen(
      createServer((socket) => socket.on('data', () => socket.write(refusal + surplus))),
    );
    const outcomes = await Promise.all([rig.send(url), rig.send(url)]);
    expect(outcomes.map(({ result }) => result.statusCode)).toEqual([500, 500]);
  });

  it('stops the upload if it comes early', async () => {
    const server = createServer((socket) =>
      socket.once('data', () =>
        socket.pause().write('HTTP/1.1 413 No\r\nContent-Length: 0\r\n\r\n'),
      ),
    );
    const { url, sockets } = await rig.listen(server);
    const payload = 'x'.repeat(32 * 2 ** 20);
    expect((await rig.send(url, { payload })).result.statusCode).toBe(413);
    await closeOf(sockets[0].resume());
    expect(sockets[0].bytesRead).toBeLessThan(payload.length);
  });
});

describe('a connection that fails', () => {
  it('spends the attempt if it is refused', async () => {
    const server = createServer();
    const { url } = await rig.listen(server);
    server.close();
    expect((await rig.send(`${url}/?token=hunter2`)).result.error).toBe(
      'the connection was refused',
    );
  });

  it('refuses a self-signed certificate', async () => {
    const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout - -days 1';
    const pem = execFileSync('openssl', request.split(' '), { stdio: 'pipe' });
    const onRequest = jest.fn();
    const { url } = await rig.listen(
      createHttpsServer({ key: pem, cert: pem }, onRequest),
      'https',
    );
    expect((await rig.send(url)).result.error).toBe('the TLS certificate is self-signed');
    expect(onRequest).not.toHaveBeenCalled();
  });

  const fault = (code, address) => Object.assign(new Error('connect'), { code, address });

  it.each([
    ['NotTried', 'no descriptors', fault('EMFILE')],
    ['NotTried', 'no ports', fault('EADDRNOTAVAIL', '127.0.0.1')],
    [
      'Tried',
      'no IPv6 and a refusal',
      new AggregateError([fault('EADDRNOTAVAIL', '::1'), fault('ECONNREFUSED', '127.0.0.1')]),
    ],
  ])('is %s with %s', async (type, _name, error) => {
    rig = new Rig(systemClock, { connect: () => new Socket().destroy(error) });
    const { url } = await rig.receiver();
    expect((await rig.send(url)).type).toBe(type);
  });
});
