import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiClient } from '../../test/support/api-client';
import { releasedBin } from '../../test/support/release';
import { TOCSIN_BIN } from '../../test/support/tocsin-process';
import { leadMsFor } from '../comparison/works';
import type { Figures } from '../figures';
import { cpuSeconds, historyCaughtUp } from '../gauges';
import { scattered } from '../load';
import { PARTITIONS, type Rig, type Scenario } from '../rig';

/** Long enough that nothing is forgotten until all have fired and history has caught up. */
const RETENTION_SECONDS = 20;
const DUE_PER_SECOND = 10_000;
const LOOK_EVERY_MS = 1000;
/** For history to catch up with the registers, and the probes to report. */
const SETTLING_MS = 2000;

type Totals = Record<'cpuUs' | 'heapBytes' | 'storeOperations', number>;

/** What the process has used since it started, over all of its threads. */
async function totalsOf(client: ApiClient, directory: string): Promise<Totals> {
  await historyCaughtUp(client);
  await sleep(LOOK_EVERY_MS);
  const totals = { cpuUs: 1e6 * (await cpuSeconds(client)), heapBytes: 0, storeOperations: 0 };
  for (const name of readdirSync(directory).filter((each) => each.endsWith('.json'))) {
    const thread = JSON.parse(readFileSync(join(directory, name), 'utf8')) as Totals;
    totals.heapBytes += thread.heapBytes;
    totals.storeOperations += thread.storeOperations;
  }
  return totals;
}

/** Resolves once neither the owners nor history know these triggers. */
async function forgotten(client: ApiClient, triggerIds: readonly string[]): Promise<void> {
  for (const triggerId of triggerIds) {
    while ((await client.get(triggerId)).status !== 404) await sleep(LOOK_EVERY_MS);
  }
}

async function lifeIn(rig: Rig, bin: string, count: number, directory: string): Promise<Figures> {
  const retention = `${RETENTION_SECONDS}s`;
  const tocsin = await rig.start(
    'all',
    ['--retention', retention, '--history-retention', retention],
    {
      bin,
      env: { PROBED_BIN: bin, PROBE_DIRECTORY: directory },
      nodeFlags: ['--require', join(__dirname, '../probe.js')],
    },
  );
  await tocsin.serving(PARTITIONS);
  const client = rig.clientOf(tocsin);
  const register = (amount: number, startAt: number): Promise<string[]> => {
    const spanMs = (1000 * amount) / DUE_PER_SECOND;
    return rig.register(client, amount, (index) => startAt + scattered(index, spanMs));
  };
  const warmUp = await rig.receiver.receive(await register(count / 2, Date.now() + SETTLING_MS));
  await forgotten(client, warmUp.triggerIds.slice(-20));

  const [fromAt, atFirst] = [Date.now(), await totalsOf(client, directory)];
  const startAt = Math.ceil(Date.now() + leadMsFor(count) + SETTLING_MS);
  const ids = await register(count, startAt);
  await rig.applied(client, ids);
  const registered = await totalsOf(client, directory);
  if (Date.now() > startAt) throw new Error(`Registering ${count} took until after they were due`);
  const { triggerIds } = await rig.receiver.receive(ids);
  const fired = await totalsOf(client, directory);
  await forgotten(client, triggerIds.slice(-100));
  const atLast = await totalsOf(client, directory);

  const each = (name: keyof Totals, from: Totals, to: Totals): number =>
    Number(((to[name] - from[name]) / count).toPrecision(3));
  return {
    cpuUs: each('cpuUs', atFirst, atLast),
    registerCpuUs: each('cpuUs', atFirst, registered),
    fireCpuUs: each('cpuUs', registered, fired),
    forgetCpuUs: each('cpuUs', fired, atLast),
    heapBytes: each('heapBytes', atFirst, atLast),
    fireHeapBytes: each('heapBytes', registered, fired),
    storeOperations: each('storeOperations', atFirst, atLast),
    journalBytes: Math.round((await rig.topics.journalSince(fromAt)).bytes / count),
  };
}

const lifeOf =
  (binOf: () => Promise<string>): Scenario =>
  async (rig, { burst: count }) => {
    const directory = mkdtempSync(join(tmpdir(), 'tocsin-probe-'));
    rig.afterClosing(() => rmSync(directory, { recursive: true }));
    return lifeIn(rig, await binOf(), count, directory);
  };

/**
 * All that one trigger costs a process with every role, from its register until it is forgotten.
 * Each phase ends when history has caught up, so work that is put off still counts.
 */
export const LIVES = {
  Tocsin: lifeOf(() => Promise.resolve(TOCSIN_BIN)),
  'Tocsin 0.1.0': lifeOf(releasedBin),
};
