import { once } from 'node:events';
import { watch } from 'node:fs';
import { readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { Sealer } from '@tocsin/control';
import { Kafka, logLevel } from 'kafkajs';
import { sampleCaller, sampleId, sampleTrigger } from '../../libs/backup/src/testing/sample-rows';
import { firstLine, lastLine, rowLine } from '../../libs/formats/src/export/export-format';
import { testBrokers, uniquePrefix } from '../kafka';
import { releasedBin } from '../support/release';
import { TEST_SECRETS } from '../support/tocsin-process';
import { Workbench } from './workbench';

const PAYLOAD = '{ "big": 12345678901234567890,\r\n\t"é": "\\u00e9 🔔", "one": 1.0 }';
const rowsOf = (exported: string) => exported.trimEnd().split('\n').slice(1, -1).sort();
const onKafka = (prefix: string, partitions: number) => [
  ...['--kafka', testBrokers().join(), '--topic-prefix', prefix],
  ...['--partitions', String(partitions)],
];

function sampleExport(count: number) {
  const payload = JSON.stringify('x'.repeat(2000));
  const rows = Array.from({ length: count }, (_, serial) =>
    rowLine(sampleTrigger(sampleId(serial % 1024, serial), payload)),
  );
  return firstLine(0, 1) + rows.join('') + lastLine(count);
}

let bench: Workbench;
beforeEach(() => void (bench = new Workbench()));
afterEach(() => bench.dispose());

describe('export and import', () => {
  it('move an embedded log to Kafka with another partition count', async () => {
    const receiver = await bench.receiver();
    const old = await bench.service(['dev']);
    const oldApi = bench.client(old);
    const later = { callbackUrl: receiver.url, delaySeconds: 3600, headers: { 'X-Token': 'a' } };
    const register = async (trigger: unknown, key?: string) =>
      String((await oldApi.register(trigger, key)).json.triggerId);
    await old.serving(4);

    receiver.respond = ({ path }, response) =>
      response.writeHead(path === '/gone' ? 410 : 200).end(Buffer.from([0xff, 0]));
    const delivered = await register({ callbackUrl: receiver.url, delaySeconds: 0 });
    const failed = await register({ callbackUrl: `${receiver.url}/gone`, delaySeconds: 0 });
    const cancelled = await register(later);
    await oldApi.cancel(cancelled);
    const keyed = await register(later, 'order-7');
    await oldApi.register(later, 'order-7');
    await oldApi.register({ ...later, delaySeconds: 1 }, 'order-7');
    await receiver.receive([delivered, failed]);

    const embedded = ['--embedded', '--data-dir', old.dataDir];
    expect((await bench.run(['export', ...embedded])).stderr).toContain('Stop Tocsin first');
    const soon = `{"callbackUrl":"${receiver.url}","delaySeconds":3,"bodyFormat":"raw","payload":${PAYLOAD}}`;
    const pending = await Promise.all(Array.from({ length: 12 }, () => register(soon)));
    await old.stop('SIGTERM');

    await bench.output(['export', 'backup.ndjson.gz', ...embedded]);
    const file = join(bench.directory, 'backup.ndjson.gz');
    expect((await stat(file)).mode & 0o777).toBe(0o600);
    const before = rowsOf(gunzipSync(await readFile(file)).toString());

    const kafka = onKafka(uniquePrefix(), 3);
    await bench.output(['import', file, ...kafka]);
    expect(rowsOf(await bench.output(['export', ...kafka]))).toEqual(before);

    const api = bench.client(await bench.service(['dev', ...kafka]));
    await receiver.receive(pending);
    await bench.output(['import', '-', ...kafka], await readFile(file));

    const idOf = (type: string) =>
      before.map((line) => JSON.parse(line)).find((row) => row.type === type).triggerId;
    const ids = [delivered, failed, cancelled, keyed, idOf('Rejection'), ...pending];
    const statuses = await Promise.all(ids.map(async (id) => (await api.get(id)).json.status));
    expect(statuses).toEqual([
      ...['delivered', 'failed', 'cancelled', 'pending', 'rejected'],
      ...pending.map(() => 'delivered'),
    ]);
    expect((await api.get(idOf('Alias'))).json.triggerId).toBe(keyed);
    expect(await api.register(later, 'order-7')).toMatchObject({
      status: 200,
      json: { triggerId: keyed },
    });
    expect(rowsOf(await bench.output(['export', ...kafka])).length).toBe(before.length + 1);
    expect(receiver.arrivals.items).toHaveLength(pending.length + 2);
    for (const id of pending) {
      expect(receiver.arrivalsOf(id).map(({ body }) => body.toString())).toEqual([PAYLOAD]);
    }
    expect(await readdir(bench.directory)).toEqual(['backup.ndjson.gz']);
  }, 120_000);

  it('move any bytes, and then deliver them exactly', async () => {
    const receiver = await bench.receiver();
    const from = onKafka(uniquePrefix(), 2);
    const old = await bench.service(['dev', '--roles', 'api', ...from]);
    const headers = [{ name: 'a', valueBase64: '/g==' }, { name: 'a' }];
    const kafka = { topic: 'later', keyBase64: '/g==', partitioner: 'crc32', headers };
    const register = async (trigger) => (await bench.client(old).register(trigger)).json.triggerId;
    const binary = await register({
      callbackUrl: receiver.url,
      delaySeconds: 0,
      payloadBase64: 'AP8=',
    });
    const record = await register({ kafka, delaySeconds: 3600, payloadText: 'a=é\0' });

    const exported = await bench.output(['export', ...from]);
    expect(JSON.parse(exported.split('\n')[0]).version).toBe(2);
    const to = onKafka(uniquePrefix(), 3);
    await bench.output(['import', '-', ...to], exported);
    expect(rowsOf(await bench.output(['export', ...to]))).toEqual(rowsOf(exported));

    const api = bench.client(await bench.service(['dev', ...to]));
    await receiver.receive([binary]);
    expect(receiver.arrivalsOf(binary)[0].body).toEqual(Buffer.from([0, 0xff]));
    expect((await api.get(record)).json).toMatchObject({
      payloadText: 'a=é\0',
      kafka: { keyBase64: '/g==', headerList: [{ valueBase64: '***' }, { value: null }] },
    });
  }, 120_000);

  it('keep to version 1 on a cluster that the release founded', async () => {
    const released = await releasedBin();
    const kafka = onKafka(uniquePrefix(), 2);
    const rowsWith = (...rows) =>
      firstLine(0, 1) + rows.map(rowLine).join('') + lastLine(rows.length);
    const sample = sampleTrigger(sampleId(1));
    const caller = sampleCaller(new Sealer(TEST_SECRETS.TOCSIN_CLUSTER_SECRET));
    await bench.output(['import', '-', ...kafka], rowsWith(sample, caller), released);

    const text = sampleTrigger(sampleId(2));
    text.registration.delivery.payloadType = 'text';
    const mixed = rowsWith(sampleTrigger(sampleId(3)), text, {
      ...caller,
      caller: 'new',
      secret: null,
      retiring: null,
      keys: [],
    });
    expect(await bench.run(['import', '-', ...kafka], mixed)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Run `tocsin cluster upgrade`'),
    });

    const exported = await bench.output(['export', ...kafka]);
    expect(rowsOf(exported)).toHaveLength(2);
    expect(rowsOf(exported)).toEqual(
      rowsOf(await bench.output(['export', ...kafka], '', released)),
    );
    await bench.output(['import', '-', '--embedded'], exported, released);
  }, 120_000);

  it('export what was accepted although no processor has ever run', async () => {
    const kafka = onKafka(uniquePrefix(), 2);
    const service = await bench.service(['dev', '--roles', 'api', ...kafka]);
    const trigger = { callbackUrl: service.url, delaySeconds: 60 };
    const { triggerId } = (await bench.client(service).register(trigger)).json;

    const rows = rowsOf(await bench.output(['export', ...kafka])).map((line) => JSON.parse(line));
    expect(rows).toMatchObject([{ triggerId, status: 'pending' }]);
    for (const count of [[], ['--partitions', '1']]) {
      const again = await bench.output(['export', ...kafka.slice(0, -2), ...count]);
      expect(rowsOf(again).map((line) => JSON.parse(line))).toEqual(rows);
    }
  });

  it('create nothing when the log or the file is wrong', async () => {
    const prefix = uniquePrefix();
    const kafka = onKafka(prefix, 2);
    const runs = await Promise.all([
      bench.run(['export', 'out', ...kafka]),
      bench.run(['export', 'out', '--embedded']),
      bench.run(['import', '-'], sampleExport(1)),
      bench.run(['import', '-', ...kafka], sampleExport(3).replace('"rows":3', '"rows":4')),
    ]);
    expect(runs).toMatchObject(
      ['Found no log', 'Found no log', 'found neither', 'Line 5: rows is 4'].map((message) => ({
        code: 1,
        stderr: expect.stringContaining(message),
      })),
    );
    expect(await readdir(bench.directory)).toEqual([]);

    const admin = new Kafka({ brokers: testBrokers(), logLevel: logLevel.NOTHING }).admin();
    const topics = await admin.listTopics().finally(() => admin.disconnect());
    expect(topics.filter((name) => name.startsWith(prefix))).toEqual([]);
  });

  it('leave nothing behind when the reader goes or Ctrl-C comes', async () => {
    await bench.output(['import', '-', '--embedded'], sampleExport(3000));
    await writeFile(join(bench.directory, 'old'), 'an earlier backup');

    const piped = bench.spawn(['export', '--embedded']);
    piped.stdout.once('data', () => piped.stdout.destroy());
    const [stderr, [code]] = await Promise.all([text(piped.stderr), once(piped, 'close')]);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('has gone') });

    const watcher = watch(bench.directory);
    const stopped = bench.spawn(['export', 'old', '--embedded']);
    watcher.on('change', (_, name) => {
      if (!String(name).endsWith('.partial')) return;
      watcher.close();
      stopped.kill('SIGINT');
    });
    expect(await once(stopped, 'exit')).toEqual([1, null]);
    expect((await readdir(bench.directory)).sort()).toEqual(['old', 'tocsin-data']);
    expect(await readFile(join(bench.directory, 'old'), 'utf8')).toBe('an earlier backup');
  });
});
