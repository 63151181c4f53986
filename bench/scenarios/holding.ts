import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiClient } from '../../test/support/api-client';
import { type Figures, perSecond, spreadOf } from '../figures';
import { cpuSeconds, historyCaughtUp, residentMiB } from '../gauges';
import { tomorrow } from '../load';
import { latenessOf } from '../remote-receiver';
import { PARTITIONS, type Rig, type Scenario } from '../rig';
import { load } from './firing';

const IDLE_PARTITIONS = 32;
/** Registered at a time, so that the benchmark need not hold every id. */
const CHUNK = 250_000;

async function fill(rig: Rig, client: ApiClient, count: number): Promise<void> {
  const startAt = tomorrow();
  for (let done = 0; done < count; done += CHUNK) {
    const dueAt = (index: number): number => startAt + (done + index) * 10;
    await rig.applied(client, await rig.register(client, Math.min(CHUNK, count - done), dueAt));
  }
}

/** Memory and punctuality with nothing pending, with a tenth of the count, and with all of it. */
export const pending: Scenario = async (rig, { pending: count, steadySeconds }) => {
  const { tocsin, client } = await rig.startWarm();
  const nearLateness = async (): Promise<Figures> => {
    await historyCaughtUp(client);
    const { triggerIds } = await load(rig, client, { count: 100 * steadySeconds, everyMs: 10 });
    return spreadOf(latenessOf(await rig.receiver.receive(triggerIds)));
  };
  const empty = await nearLateness();
  await fill(rig, client, count / 10);
  await nearLateness();
  const residentAtATenthMiB = await residentMiB(client);
  await fill(rig, client, count - count / 10);
  const full = await nearLateness();
  const resident = await residentMiB(client);

  const overdue = await rig.register(client, 100, () => Date.now() + 1000);
  await tocsin.stop('SIGKILL');
  const restartedAt = performance.now();
  await tocsin.start();
  await rig.receiver.receive(overdue);
  return {
    residentAtATenthMiB,
    residentMiB: resident,
    emptyP50Ms: empty.p50Ms ?? NaN,
    emptyP99Ms: empty.p99Ms ?? NaN,
    fullP50Ms: full.p50Ms ?? NaN,
    fullP99Ms: full.p99Ms ?? NaN,
    restartSeconds: Math.round((performance.now() - restartedAt) / 100) / 10,
  };
};

/** From the launch of a process on an empty disk until it serves every partition. */
export const restore: Scenario = async (rig, { batch: count }) => {
  const { tocsin, client } = await rig.startServing();
  await fill(rig, client, count);
  await tocsin.stop('SIGTERM');
  await tocsin.wipe();
  const startedAt = performance.now();
  await tocsin.start();
  await tocsin.serving(PARTITIONS);
  return { restoredPerSecond: perSecond(count, performance.now() - startedAt) };
};

export const idle: Scenario = async (rig, { steadySeconds }) => {
  const tocsin = await rig.start('all', ['--partitions', String(IDLE_PARTITIONS)]);
  await tocsin.serving(IDLE_PARTITIONS);
  const client = rig.clientOf(tocsin);
  await sleep(steadySeconds * 1000);
  const before = await cpuSeconds(client);
  await sleep(2 * steadySeconds * 1000);
  const share = ((await cpuSeconds(client)) - before) / (2 * steadySeconds);
  return { corePercent: Math.round(1000 * share) / 10 };
};
