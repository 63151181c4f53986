// Runs Schemathesis against the OpenAPI document of a real service. Arguments go to `st run`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { codeOf } from '@tocsin/system';
import { kafkaAt } from '../e2e/support/back-ends';
import { startKafka } from '../kafka';
import { Receiver } from '../support/receiver';
import { TEST_SECRETS, TocsinProcess } from '../support/tocsin-process';

const CHECKS = [
  'not_a_server_error',
  'status_code_conformance',
  'content_type_conformance',
  'response_headers_conformance',
  'response_schema_conformance',
];

/**
 * Each half has a service of its own. Were they one, the admin's half could widen what a caller may
 * call, and the other half's random URLs would be called.
 */
const HALVES = [
  { key: TEST_SECRETS.TOCSIN_API_KEY, paths: '--exclude-path-regex=^/v1/admin' },
  { key: TEST_SECRETS.TOCSIN_ADMIN_KEY, paths: '--include-path-regex=^/v1/admin' },
];

async function check(
  brokers: readonly string[],
  receiver: Receiver,
  half: (typeof HALVES)[number],
) {
  const caller = ['--caller', 'shop', '--allowed-urls', receiver.url, '--allow-private-networks'];
  const args = ['serve', ...kafkaAt(brokers), '--partitions', '2', ...caller];
  const tocsin = await TocsinProcess.prepare({ args });
  try {
    await (await tocsin.start()).serving(2);
    const flags = [`--checks=${CHECKS.join()}`, '--seed=9', '--max-examples=50', half.paths];
    const header = `--header=Authorization: Bearer ${half.key}`;
    const words = ['run', `${tocsin.url}/openapi.json`, header, ...flags, ...process.argv.slice(2)];
    const env = {
      ...process.env,
      SCHEMATHESIS_HOOKS: join(__dirname, 'hooks.py'),
      RECEIVER: receiver.url,
    };
    const run = spawn('st', words, { cwd: tocsin.dataDir, env, stdio: 'inherit' });
    await once(run, 'exit');
    if (run.exitCode !== 0) process.exitCode = 1;
  } finally {
    await tocsin.dispose();
  }
}

async function main(): Promise<void> {
  const [kafka, receiver] = await Promise.all([startKafka(), Receiver.start()]);
  try {
    for (const half of HALVES) await check(kafka.brokers, receiver, half);
  } finally {
    await Promise.all([kafka.stop(), receiver.close()]);
  }
}

main().catch((error: unknown) => {
  console.error(codeOf(error) === 'ENOENT' ? 'Run `pip install schemathesis` first.' : error);
  process.exitCode = 1;
});
