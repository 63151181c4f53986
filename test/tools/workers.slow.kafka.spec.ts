import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { JobFailed, RawJson, Tocsin } from '@tocsin/client';
import { TocsinModule, TocsinWorker } from '@tocsin/client/nest';
import { deferred } from '@tocsin/system';
import { FRAGILE_PAYLOAD } from '../e2e/scenarios/delivery';
import { kafka } from '../e2e/support/back-ends';
import { PARTITIONS, sharedSite } from '../e2e/support/site';
import { until } from '../e2e/support/until';
import { TEST_SECRETS } from '../support/tocsin-process';
import { Watched } from '../support/watched';
import { Workbench } from './workbench';

const site = sharedSite();
const bench = new Workbench();
let api, service, tocsin;

beforeAll(async () => {
  ({ api, tocsin: service } = await site.dev([...kafka(), '--max-clock-skew', '250ms']));
  await service.serving(PARTITIONS);
  tocsin = site.client(service);
  bench.environment = { ...TEST_SECRETS, TOCSIN_URL: service.url };
});
afterAll(() => bench.dispose());

const add = async (queue, fields) =>
  (await tocsin.triggers.add({ pull: true, queue, delaySeconds: 0, ...fields })).triggerId;
const aborted = async (signal) => {
  if (!signal.aborted) await once(signal, 'abort');
  throw signal.reason;
};

describe('tocsin.work', () => {
  it('runs so many jobs at once, acks those that return and nacks those that throw', async () => {
    const ids = await Promise.all(
      [0, 1, 2, 3, 4, 5].map((payload) => add('many', { payload, retry: { backoffSeconds: [0] } })),
    );
    const started = new Watched();
    const gate = deferred();
    let [running, most] = [0, 0];
    const handle = async ({ payload, attempt }) => {
      most = Math.max(most, ++running);
      started.push(running);
      await gate.promise;
      running--;
      if (payload === 0) throw new JobFailed('hopeless', { final: true });
      if (payload === 1 && attempt === 1) throw new Error('once');
    };
    const worker = tocsin.work('many', handle, { concurrency: 3 });
    await started.find((count) => count === 3);
    gate.resolve();

    const ended = await Promise.all(ids.map((id) => api.ended(id)));
    await worker.stop();
    expect(most).toBe(3);
    expect(ended.slice(0, 3)).toMatchObject([
      { status: 'failed', attempts: 1, lastError: 'hopeless' },
      { status: 'delivered', attempts: 2, lastError: 'once' },
      { status: 'delivered', attempts: 1 },
    ]);
  });

  it('keeps a job for longer than its lease, and aborts it on a cancel', async () => {
    const triggerId = await add('long');
    const reasons = new Watched();
    const jobs = new Watched();
    const handle = (job, { signal }) => {
      jobs.push(job);
      return aborted(signal).finally(() => reasons.push(signal.reason.why));
    };
    const worker = tocsin.work('long', handle, { leaseSeconds: 2 });
    const { leaseUntil } = await jobs.find(Boolean);
    await api.readWhen(
      triggerId,
      (view) => Date.parse(view.leaseUntil) > Date.parse(leaseUntil) + 4000,
    );

    await tocsin.triggers.cancel(triggerId);
    expect(await api.ended(triggerId)).toMatchObject({ status: 'cancelled' });
    expect([jobs.items.length, reasons.items]).toEqual([1, ['cancelled']]);
    await worker.stop();
  });

  it('aborts a job whose heartbeats do not get through', async () => {
    await add('cut-off');
    const reason = deferred();
    const send = (url, request) =>
      String(url).endsWith('/extend') ? Promise.reject(new Error('no route')) : fetch(url, request);
    const cutOff = new Tocsin({
      url: service.url,
      apiKey: TEST_SECRETS.TOCSIN_API_KEY,
      fetch: send,
      maxRetries: 0,
    });
    const handle = (_, { signal }) =>
      aborted(signal).finally(() => reason.resolve(signal.reason.why));
    const worker = cutOff.work('cut-off', handle, { leaseSeconds: 1, onError: () => undefined });
    expect(await reason.promise).toBe('lease lost');
    await worker.stop();
  });

  it('drains on a stop, and gives back what outlasts the grace', async () => {
    const [quick, endless] = [await add('drain', { payload: 'quick' }), await add('drain')];
    const started = new Watched();
    const gate = deferred();
    const handle = ({ payload }, { signal }) => {
      started.push(started.items.length + 1);
      return payload === 'quick' ? gate.promise : aborted(signal);
    };
    const worker = tocsin.work('drain', handle, { concurrency: 5 });
    await started.find((count) => count === 2);
    const stopped = worker.stop({ graceSeconds: 1 });
    gate.resolve();
    await stopped;
    expect(await api.read(quick)).toMatchObject({ status: 'delivered' });
    expect(await api.read(endless)).toMatchObject({ status: 'pending', attempts: 0 });
  });

  it('stops at once if its key is refused', async () => {
    const worker = site.client(service, 'not-a-key').work('any', () => undefined);
    await expect(worker.stopped).rejects.toMatchObject({ code: 'unauthorized' });
  });
});

it('runs a method that has @TocsinWorker for as long as its application does', async () => {
  class Mailer {
    sent = [];

    @TocsinWorker('nest')
    send({ payload }) {
      this.sent.push(payload);
    }

    onModuleDestroy() {
      return until(
        () => api.metric('tocsin_pulls_waiting'),
        (count) => count === 0,
      );
    }
  }
  const options = { url: service.url, apiKey: TEST_SECRETS.TOCSIN_API_KEY };
  @Module({ imports: [TocsinModule.forRoot(options)], providers: [Mailer] })
  class App {}

  const app = await NestFactory.createApplicationContext(App, { logger: false });
  expect(await api.ended(await add('nest', { payload: 7 }))).toMatchObject({ status: 'delivered' });
  expect(app.get(Mailer).sent).toEqual([7]);
  // The provider's own hook ends only if the worker has stopped before it.
  await app.close();
});

describe('tocsin work', () => {
  const stop = async (child) => child.kill('SIGTERM') && (await once(child, 'exit'))[0];

  it('gives a command the exact payload and no shell, and goes by its exit code', async () => {
    const script = 'cat > "$TRIGGER_ID"; exit "${TRIGGER_KEY:-0}"';
    const child = bench.spawn(['work', 'cli', '--final-exit-code', '9', '--', 'sh', '-c', script]);
    const payloads = [
      Buffer.from(FRAGILE_PAYLOAD),
      Buffer.from('$(touch x); `touch x`'),
      Buffer.from([0, 255]),
    ];
    const ids = [
      await add('cli', { payload: new RawJson(FRAGILE_PAYLOAD) }),
      await add('cli', { payloadText: String(payloads[1]) }),
      await add('cli', { payloadBase64: payloads[2], key: '9' }),
      (await bench.output('triggers add pull:cli --in 0s'.split(' '))).split(' ')[0],
    ];
    expect(await Promise.all(ids.map((id) => api.ended(id)))).toMatchObject([
      { status: 'delivered' },
      { status: 'delivered' },
      { status: 'failed', attempts: 1, lastError: 'the command exited with 9' },
      { status: 'delivered', queue: 'cli' },
    ]);
    expect(ids.map((id) => readFileSync(join(bench.directory, id)))).toEqual([
      ...payloads,
      Buffer.alloc(0),
    ]);
    expect(existsSync(join(bench.directory, 'x'))).toBe(false);
    expect(await stop(child)).toBe(0);
  });

  it('ends the command of a job that is cancelled', async () => {
    const child = bench.spawn(['work', 'endless', '--lease', '2s', '--', 'sleep', '600']);
    const triggerId = await add('endless');
    await api.readWhen(triggerId, ({ status }) => status === 'in_flight');
    await tocsin.triggers.cancel(triggerId);
    expect(await api.ended(triggerId)).toMatchObject({
      status: 'cancelled',
      lastError: 'the command was ended by SIGTERM',
    });
    expect(await stop(child)).toBe(0);
  });

  it('reports a cancelled job only once the children of its command have ended too', async () => {
    const script = '(trap "sleep 1; touch ended; exit" TERM; touch began; sleep 600 & wait) & wait';
    const child = bench.spawn(['work', 'wrapped', '--lease', '2s', '--', 'sh', '-c', script]);
    const triggerId = await add('wrapped');
    const has = async (name) => existsSync(join(bench.directory, name));
    await until(() => has('began'), Boolean);
    await tocsin.triggers.cancel(triggerId);
    await api.ended(triggerId);
    expect(await has('ended')).toBe(true);
    expect(await stop(child)).toBe(0);
  });

  it('spends no attempt on a command that does not exist', async () => {
    const triggerId = await add('typo');
    expect(await bench.run(['work', 'typo', '--', 'no-such-program'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Cannot run no-such-program (ENOENT)'),
    });
    expect(await api.read(triggerId)).toMatchObject({ status: 'pending', attempts: 0 });
  });
});

it('has a Python worker among its examples', async () => {
  const ids = [
    await add('reports', { payload: { month: '2027-01' } }),
    await add('reports', { payload: {}, retry: { maxAttempts: 1 } }),
  ];
  const env = { PATH: process.env.PATH, ...bench.environment };
  const child = spawn('python3', [join(__dirname, '../../examples/worker.py')], { env });
  site.afterwards(async () => void child.kill('SIGKILL'));
  const lines = new Watched();
  createInterface(child.stdout).on('line', (line) => lines.push(line));

  expect(await Promise.all(ids.map((id) => api.ended(id)))).toMatchObject([
    { status: 'delivered' },
    { status: 'failed', lastError: "KeyError('month')" },
  ]);
  expect(await lines.find(Boolean)).toBe('Built the report for 2027-01');
});
