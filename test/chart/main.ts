import { networkInterfaces } from 'node:os';
import { messageOf } from '@tocsin/system';
import { freePort } from '../kafka';
import { checkAdmission } from './admission-checks';
import { ApiServer } from './api-server';
import { EVERY_OPTION } from './helm';
import { installPrograms } from './programs';
import { RENDERING_CHECKS } from './rendering-checks';
import { type Afterwards, checkRunning } from './running-checks';

const hasIPv6 = Object.values(networkInterfaces())
  .flat()
  .some((each) => each?.address === '::1');
const secondAddress = hasIPv6 ? '::1' : '127.0.0.1';

const cleanUps: (() => Promise<unknown>)[] = [];
const afterwards: Afterwards = (cleanUp) => void cleanUps.push(cleanUp);

const CHECKS: Readonly<Record<string, () => Promise<void>>> = {
  ...RENDERING_CHECKS,

  async 'an API server accepts the chart, by default and with every option'() {
    const server = await ApiServer.start();
    afterwards(() => server.stop());
    await checkAdmission(server);
  },

  'the default pods run and deliver, on 127.0.0.1': () => checkRunning('127.0.0.1', [], afterwards),

  async [`the pods with every option run and deliver, on ${secondAddress}`]() {
    // Both other regions are away, on loopback.
    const away = async (): Promise<string> => `http://127.0.0.1:${await freePort()}`;
    const peers = { 'region.peers.west': await away(), 'region.peers.north': await away() };
    await checkRunning(secondAddress, [EVERY_OPTION, peers], afterwards);
  },
};

async function cleanUp(): Promise<void> {
  for (let next = cleanUps.pop(); next; next = cleanUps.pop()) await next().catch(complain);
}

/** Words on the command line choose the checks whose names have them. */
async function runChecks(words: string): Promise<boolean> {
  await installPrograms();
  if (!hasIPv6) console.log('This machine has no ::1, so IPv6 is not checked.');
  const checks = Object.entries(CHECKS).filter(([name]) => name.includes(words));
  let failed = 0;
  for (const [name, check] of checks) {
    try {
      await check();
      console.log(`ok      ${name}`);
    } catch (error) {
      failed++;
      console.log(`FAILED  ${name}\n`, error);
    }
    await cleanUp();
  }
  console.log(`${checks.length - failed} passed, ${failed} failed`);
  return checks.length > 0 && failed === 0;
}

function complain(error: unknown): false {
  console.error(messageOf(error));
  return false;
}

let finishing: Promise<never> | undefined;
const finish = (passed: boolean): void =>
  void (finishing ??= cleanUp().then(() => process.exit(passed ? 0 : 1)));
for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => finish(false));

void runChecks(process.argv.slice(2).join(' ')).catch(complain).then(finish);
