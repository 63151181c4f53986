// Writes the fixture of a new stored format: node -r @swc-node/register THIS_FILE DIRECTORY
import { cp, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Caller } from '../e2e/support/caller';
import { until } from '../e2e/support/until';
import { Receiver } from '../support/receiver';
import { TocsinProcess } from '../support/tocsin-process';
import { FIXTURE_FLAGS, readEverything } from './reading';

/** RocksDB's notes to its operator name this machine's paths, and nothing reads them. */
const LEFT_OUT = /^(LOG|LOCK|OPTIONS|lock$|dev-secrets)/;

async function fill(api: Caller, callbackUrl: string): Promise<void> {
  const later = { callbackUrl, delaySeconds: 86_400 };
  const webhook = JSON.stringify({ ...later, key: 'waiting', headers: { 'X-Token': 'sealed' } });
  const payload = '"payload":{"id": 9007199254740993}';
  await api.call('POST', '/v1/triggers', `{${payload},${webhook.slice(1)}`);
  const retry = { backoffSeconds: [86_400] };
  const now = await api.addAll([
    { callbackUrl, delaySeconds: 0, idempotencyKey: 'once' },
    { callbackUrl: `${callbackUrl}/410`, delaySeconds: 0, tags: ['gone'] },
    { callbackUrl: `${callbackUrl}/500`, delaySeconds: 0, retry },
  ]);
  await api.addAll([
    { ...later, tags: ['account-7'] },
    { kafka: { topic: 'orders', key: 'k' }, delaySeconds: 86_400, queue: 'mail', precise: true },
  ]);
  const headers = [
    { name: 'trace', valueBase64: 'AP8=' },
    { name: 'trace', value: null },
  ];
  await api.addAll([
    { ...later, key: 'text', payloadText: 'a=1&b=é' },
    { ...later, key: 'binary', payloadBase64: 'AP/DKA==' },
    { kafka: { topic: 'orders', keyBase64: 'AP8=', partition: 0, headers }, delaySeconds: 86_400 },
    { kafka: { topic: 'orders', key: 'k', partitioner: 'crc32' }, delaySeconds: 86_400 },
  ]);
  const credential = { urls: [callbackUrl], headers: { 'X-Token': 'sealed' } };
  await api.call('PUT', '/v1/credentials/crm', JSON.stringify(credential));
  const sqs = { queueUrl: 'http://127.0.0.1:9/1/orders', attributes: { source: 'shop' } };
  await api.addAll([
    { ...later, credential: 'crm' },
    { sqs, delaySeconds: 86_400 },
    ...[0, 86_400].map((delaySeconds) => ({ pull: true, queue: 'jobs', delaySeconds })),
  ]);
  const pulled = await api.call('POST', '/v1/queues/jobs/pull', '{"waitSeconds": 30}');
  const receipts = (pulled.json.items as { receipt: string }[]).map(({ receipt }) => receipt);
  await api.call('POST', '/v1/queues/jobs/extend', JSON.stringify({ receipts, leaseSeconds: 60 }));
  await api.call('POST', '/v1/queues/jobs/ack', JSON.stringify({ receipts }));
  await api.call('POST', '/v1/triggers/cancel', JSON.stringify({ tag: 'account-7' }));
  await api.call('PUT', '/v1/queues/mail', JSON.stringify({ ratePerSecond: 5 }));
  const schedule = { callbackUrl, cron: '0 7 1 JUL *', timezone: 'Europe/Paris' };
  await api.call('PUT', '/v1/schedules/yearly', JSON.stringify(schedule));
  await api.call('PUT', '/v1/schedules/quartz', {
    ...schedule,
    cron: '0 0 7 LW JUL ?',
    dialect: 'quartz',
  });
  const own = { schedules: { owned: schedule }, notices: { callbackUrl, on: ['expired'] } };
  await api.call('POST', '/v1/apply', { owner: 'platform', callers: { dev: own } });
  await api.call('POST', '/v1/triggers/retarget', { from: `${callbackUrl}/old`, to: callbackUrl });
  await api.call('POST', '/v1/triggers/cancel', { queue: 'none' });
  for (const { triggerId } of now) await api.readWhen(triggerId, ({ attempts }) => attempts === 1);
}

async function main(directory: string): Promise<void> {
  const receiver = await Receiver.start();
  receiver.respond = ({ path }, response) => response.writeHead(Number(path.slice(1) || 200)).end();
  const tocsin = await TocsinProcess.prepare({ args: FIXTURE_FLAGS });
  await (await tocsin.start(['--snapshot-min-size', '1KiB'])).serving(1);
  const api = new Caller(tocsin.url);
  await fill(api, receiver.url);
  const writtenAt = Date.now();
  await until(
    () => api.call('GET', '/v1/dead-letters'),
    ({ json }) => Number(json.lagMs) < Date.now() - writtenAt,
  );
  const answers = await readEverything(api);
  await tocsin.stop('SIGTERM');

  const filter = (path: string): boolean => !LEFT_OUT.test(basename(path));
  await cp(tocsin.dataDir, join(directory, 'data'), { recursive: true, filter });
  await writeFile(join(directory, 'answers.json'), JSON.stringify({ writtenAt, answers }));
  await Promise.all([tocsin.dispose(), receiver.close(), api.close()]);
}

void main(process.argv[2] ?? '.');
