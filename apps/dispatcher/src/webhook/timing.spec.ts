import { once } from 'node:events';
import { createServer } from 'node:net';
import { ManualClock } from '@tocsin/system/testing';
import { Connection } from './connection';
import { Exchange } from './exchange';
import { closeOf, Rig } from './testing/rig';

let clock, rig;
beforeEach(() => {
  clock = new ManualClock();
  rig = new Rig(clock, { connectionsInAll: 1 });
});
afterEach(async () => {
  jest.restoreAllMocks();
  await Promise.all([rig.stop(), clock.advance(0)]);
});

const SUCCESS = { type: 'Tried', result: { statusCode: 200, error: null } };
const notTried = (words) => ({ type: 'NotTried', reason: expect.stringContaining(words) });
const answering = () => rig.receiver(({ response }) => response.end());

/** Over TLS, a server that says nothing keeps the connection from being made. */
async function sendToSilentServer(details) {
  const server = createServer((socket) => socket.resume());
  const { url } = await rig.listen(server, 'https');
  const outcome = rig.send(url, details);
  const [socket] = await once(server, 'connection');
  return { url, outcome, socket };
}

function nextCallOf(method) {
  const original = Exchange.prototype[method];
  return new Promise((resolve) => {
    jest.spyOn(Exchange.prototype, method).mockImplementation(function (...parameters) {
      original.apply(this, parameters);
      resolve();
    });
  });
}

describe('the time-out', () => {
  it('lets a receiver take 90 s of 120, with one request', async () => {
    const receiver = await rig.receiver();
    const outcome = rig.send(receiver.url, { timeoutMs: 120_000 });
    const { response } = await receiver.arrival(0);
    await clock.advance(90_000);
    response.end();
    expect((await outcome).result).toMatchObject({ error: null, durationMs: 90_000 });
    expect(receiver.arrivals).toHaveLength(1);
    expect(clock.pendingTimers).toBe(0);
  });

  it('is not cut short by the limit on an idle socket, which no injected clock reaches', async () => {
    const receiver = await rig.receiver(({ response }, index) => index === 1 || response.end());
    await rig.send(receiver.url);
    const [{ socket }] = rig.sender.pool.origins.values().next().value.idle;
    const outcome = rig.send(receiver.url);
    const { response } = await receiver.arrival(1);
    socket.emit('timeout');
    response.end();
    expect(await outcome).toMatchObject(SUCCESS);
    expect(receiver.sockets).toHaveLength(1);
  });

  it('fails the attempt and closes its socket', async () => {
    const receiver = await rig.receiver();
    const outcome = rig.send(receiver.url);
    await receiver.arrival(0);
    await clock.advance(15_000);
    expect((await outcome).result.error).toBe('timed out: the receiver did not answer in 15 s');
    await closeOf(receiver.sockets[0]);
  });

  it('leaves the outcome to the status if only the body stalls', async () => {
    const { url } = await rig.receiver(({ response }) => response.write('working'));
    const outcome = rig.send(url);
    await nextCallOf('onStatus');
    await clock.advance(15_000);
    expect(await outcome).toMatchObject(SUCCESS);
  });

  it('spends no attempt if this process was paused', async () => {
    const receiver = await rig.receiver();
    const outcome = rig.send(receiver.url);
    await receiver.arrival(0);
    jest.spyOn(clock, 'monotonic').mockReturnValue(60_000);
    await clock.advance(15_000);
    expect(await outcome).toEqual(notTried('paused'));
  });

  it.each([
    [{ timeoutMs: 2000 }, 2],
    [{ startWithinMs: 5000 }, 5],
    [{ startWithinMs: 10 }, 1],
  ])('fails a receiver that is slow to accept, with %j', async (details, seconds) => {
    const { outcome, socket } = await sendToSilentServer(details);
    await clock.advance(seconds * 1000);
    expect((await outcome).result.error).toContain(`did not accept the connection in ${seconds} s`);
    await closeOf(socket);
  });
});

describe('startBy', () => {
  it('stops an attempt that comes too late', async () => {
    const { url } = await answering();
    expect(await rig.send(url, { startWithinMs: -1 })).toEqual(notTried('lease'));
  });

  it('is checked again just before the write', async () => {
    const server = createServer((socket) => socket.resume());
    const { url } = await rig.listen(server);
    const accepted = once(server, 'connection');
    const outcome = rig.send(url);
    clock.step(5001);
    expect(await outcome).toEqual(notTried('lease'));
    const [socket] = await accepted;
    await closeOf(socket);
    expect(socket.bytesRead).toBe(0);
  });

  it('ends a wait as it passes, and the rest go in order', async () => {
    const receiver = await rig.receiver();
    const [first, second, hurried, third] = [5000, 5000, 100, 5000].map((startWithinMs, index) =>
      rig.send(`${receiver.url}/${index}`, { startWithinMs }),
    );
    await clock.advance(101);
    expect(await hurried).toEqual(notTried('no connection came free'));
    for (const index of [0, 1, 2]) (await receiver.arrival(index)).response.end();
    expect(await Promise.all([first, second, third])).toMatchObject(Array(3).fill(SUCCESS));
    expect(receiver.arrivals.map(({ request }) => request.url)).toEqual(['/0', '/1', '/3']);
    expect(receiver.sockets).toHaveLength(1);
  });

  it('drops a long line that a step of the clock has made late', async () => {
    const receiver = await rig.receiver();
    const outcomes = Array.from({ length: 20_000 }, () => rig.send(receiver.url));
    const { response } = await receiver.arrival(0);
    clock.step(5001);
    response.end();
    expect((await Promise.all(outcomes)).filter(({ type }) => type === 'Tried')).toHaveLength(1);
  });
});

describe('a reused socket', () => {
  it.each(['destroy', 'resetAndDestroy'])('is replaced at once after %s', async (close) => {
    const receiver = await rig.receiver(({ request, response }, index) =>
      index % 2 === 1 ? request.socket[close]() : response.end(),
    );
    for (let count = 0; count < 3; count++) {
      expect(await rig.send(receiver.url)).toMatchObject(SUCCESS);
    }
    expect(receiver.sockets).toHaveLength(3);
  });

  it.each(['destroy', 'resetAndDestroy'])('is no obstacle after an idle %s', async (close) => {
    const receiver = await answering();
    for (let count = 0; count < 20; count++) {
      expect(await rig.send(receiver.url)).toMatchObject(SUCCESS);
      if (count % 2 === 0) await clock.advance(1000);
      receiver.sockets.at(-1)[close]();
    }
    expect(receiver.arrivals).toHaveLength(20);
  });

  it('is replaced only once', async () => {
    const receiver = await rig.receiver(({ request, response }, index) =>
      index === 0 ? response.end() : request.socket.destroy(),
    );
    await rig.send(receiver.url);
    expect((await rig.send(receiver.url)).result.error).toContain('closed');
    expect(receiver.arrivals).toHaveLength(3);
  });

  it.each([
    ['held the request', 2000, ''],
    ['began to answer', 0, 'HTTP/1.1 2'],
  ])('is not replaced if the receiver %s', async (_name, waitedMs, lastWords) => {
    const receiver = await rig.receiver(({ response }, index) => index === 1 || response.end());
    await rig.send(receiver.url);
    const outcome = rig.send(receiver.url);
    const { request } = await receiver.arrival(1);
    await clock.advance(waitedMs);
    request.socket.end(lastWords);
    expect((await outcome).result.statusCode).toBeNull();
    expect(receiver.arrivals).toHaveLength(2);
  });
});

describe('the limit on all connections', () => {
  beforeEach(() => (rig = new Rig(clock, { connectionsInAll: 2 })));

  it('closes an idle connection to make room', async () => {
    const receivers = [await answering(), await answering(), await answering()];
    for (const { url } of receivers) expect(await rig.send(url)).toMatchObject(SUCCESS);
    await closeOf(receivers[0].sockets[0]);
  });

  it('gives the next free place to an origin that has none', async () => {
    const [busy, late] = [await rig.receiver(), await answering()];
    for (let count = 0; count < 1000; count++) void rig.send(busy.url);
    const outcome = rig.send(late.url);
    await busy.arrival(1);
    expect(late.sockets).toEqual([]);
    for (const { response } of busy.arrivals) response.end();
    expect(await outcome).toMatchObject(SUCCESS);
    await busy.arrival(3);
  });

  it('forgets an origin when its last socket closes', async () => {
    const { url, sockets } = await answering();
    await rig.send(url);
    const severed = new Promise((resolve) => {
      jest.spyOn(Connection.prototype, 'sever').mockImplementationOnce(resolve);
    });
    sockets[0].end();
    await severed;
    expect(rig.sender.pool.origins.size).toBe(0);
  });
});

describe('close', () => {
  it('gives up what waits, and lets what has started finish', async () => {
    const receiver = await rig.receiver();
    const [started, waiting] = [rig.send(receiver.url), rig.send(receiver.url)];
    const { response } = await receiver.arrival(0);
    const closed = rig.sender.close(10_000);
    expect(await waiting).toEqual(notTried('shutting down'));
    expect(await rig.send(receiver.url)).toEqual(notTried('shutting down'));
    response.end();
    await closed;
    expect(await started).toMatchObject(SUCCESS);
    await closeOf(receiver.sockets[0]);
    expect(clock.pendingTimers).toBe(0);
  });

  it('gives up the rest after the grace, connects included', async () => {
    rig = new Rig(clock);
    const receiver = await rig.receiver();
    const held = rig.send(receiver.url);
    const { outcome, socket } = await sendToSilentServer();
    await receiver.arrival(0);
    await Promise.all([rig.sender.close(100), clock.advance(100)]);
    expect([await held, await outcome]).toEqual(Array(2).fill(notTried('shutting down')));
    await Promise.all([closeOf(socket), closeOf(receiver.sockets[0])]);
  });
});
