import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';

import { messageOf } from '@tocsin/system';

import { type KafkaCluster, type KafkaOptions, startKafka } from './cluster';

const USAGE = 'Usage: npm run kafka -- [--port 9092] [--data-dir DIR] [--brokers 1|3] [--tuned]';
const MAX_PORT = 65_535;
const WATCH_INTERVAL_MS = 500;

function readOptions(): KafkaOptions | undefined {
  const { values } = parseArgs({
    options: {
      port: { type: 'string', default: '9092' },
      'data-dir': { type: 'string' },
      brokers: { type: 'string', default: '1' },
      tuned: { type: 'boolean', default: false },
      help: { type: 'boolean', default: false },
    },
  });
  if (values.help) return undefined;
  const brokers = Number(values.brokers);
  if (brokers !== 1 && brokers !== 3) {
    throw new Error(`--brokers must be 1 or 3, not "${values.brokers}".\n${USAGE}`);
  }
  const port = Number(values.port);
  if (!Number.isInteger(port) || port < 1 || port + brokers - 1 > MAX_PORT) {
    throw new Error(`--port must be from 1 to ${MAX_PORT}, not "${values.port}".\n${USAGE}`);
  }
  return { brokers, port, dataDir: values['data-dir'], tuned: values.tuned };
}

/** One broker of three may be killed on purpose, to watch a failover. */
async function allBrokersGone(cluster: KafkaCluster): Promise<never> {
  while (cluster.pids.some((pid) => pid !== undefined)) await delay(WATCH_INTERVAL_MS);
  throw new Error('Every Kafka broker has exited.');
}

async function main(): Promise<void> {
  const options = readOptions();
  if (!options) {
    console.log(USAGE);
    return;
  }
  const cluster = await startKafka(options);
  // The handlers stay, because npm passes on a Ctrl-C that the terminal has already delivered.
  const stopping = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stopping.abort());
  console.log(`kafka ready ${cluster.brokers.join(',')}`);
  try {
    await Promise.race([once(stopping.signal, 'abort'), allBrokersGone(cluster)]);
  } finally {
    await cluster.stop();
  }
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
