import { once } from 'node:events';
import { createServer } from 'node:net';
import { gzipSync } from 'node:zlib';
import { kafka } from './support/back-ends';
import { putSchedule, runsOf, schedulePath } from './support/schedules';
import { PARTITIONS, sharedSite } from './support/site';

const site = sharedSite();
const flags = kafka();

let first;
beforeAll(async () => {
  first = await site.dev(flags);
  await first.tocsin.serving(PARTITIONS);
});

it('calls an untidy receiver once, at the URL as written, and reads a gzipped refusal', async () => {
  const gone = gzipSync('No such customer.');
  const answers = {
    "/cookie?q=O'Brien": `HTTP/1.1 200 OK\r\nSet-Cookie: \x01${'x'.repeat(17_000)}\r\nContent-Length: 0\r\n\r\n`,
    '/old': 'HTTP/1.0 100 Continue\n\nHTTP/1.0 200 OK\nContent-Length: 0\n\n',
    '/lengths': 'HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nok',
    '/gone': `HTTP/1.1 410 Gone\r\nContent-Encoding: gzip\r\nContent-Length: ${gone.length}\r\n\r\n${gone.toString('latin1')}`,
  };
  const [paths, asked] = [Object.keys(answers), []];
  const server = createServer((socket) =>
    socket
      .on('error', () => undefined)
      .on('data', (request) => {
        asked.push(String(request).split(' ')[1]);
        socket.write(answers[asked.at(-1)], 'latin1');
      }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  site.afterwards(async () => void server.close());

  const origin = `http://127.0.0.1:${server.address().port}`;
  const added = await first.api.addAll(
    paths.map((path) => ({ callbackUrl: origin + path, delaySeconds: 0 })),
  );
  expect(await Promise.all(added.map(({ triggerId }) => first.api.ended(triggerId)))).toMatchObject(
    [
      ...Array(3).fill({ status: 'delivered' }),
      { status: 'failed', failures: [{ response: 'No such customer.' }] },
    ],
  );
  expect(asked.sort()).toEqual(paths.sort());
});

it('makes the runs of one Idempotency-Key once, through two instances and a kill -9', async () => {
  const receiver = await site.receiver();
  const schedule = { cron: '0 0 1 1 *', callbackUrl: receiver.url, timeoutSeconds: 1 };
  await putSchedule(first.api, 'yearly', schedule);
  const range = { from: '2020-01-01T00:00:00Z', to: '2022-01-01T00:00:00Z' };
  const post = ({ api }, action, body?) =>
    api.decided(() =>
      api.call('POST', `${schedulePath('yearly')}/${action}`, body, { 'idempotency-key': 'k' }),
    );
  const both = (instance) =>
    Promise.all([post(instance, 'run'), post(instance, 'backfill', range)]);

  // It takes no partition, so the kill is sure to be a failover.
  const second = await site.dev([...flags, '--roles', 'api']);
  const answers = await Promise.all([both(first), both(second)]);
  const [[{ json: run }]] = answers;
  expect(answers.map(([{ status }]) => status).sort()).toEqual([200, 201]);
  expect(answers).toMatchObject(Array(2).fill([{ json: run }, { json: { runs: 3 } }]));

  await first.tocsin.stop('SIGKILL');
  const heir = await site.dev(flags);
  await heir.tocsin.serving(PARTITIONS);
  expect(await both(heir)).toMatchObject([
    { status: 200, json: run, headers: { 'idempotent-replayed': 'true' } },
    { json: { runs: 3 } },
  ]);
  const { schedules } = site.client(second.tocsin);
  expect(await schedules.run('yearly', { idempotencyKey: 'k' })).toEqual(run);
  expect((await post(heir, 'backfill', { ...range, to: range.from })).json).toEqual({ runs: 1 });

  const ids = () => new Set(runsOf(receiver, 'yearly').map(({ triggerId }) => triggerId));
  await receiver.arrivals.find(() => ids().size >= 5, 'five runs');
  await heir.api.sentinel(receiver, 0);
  expect(ids().size).toBe(5);
});
