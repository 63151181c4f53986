import { fork } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiClient } from '../../test/support/api-client';
import { leadMsFor } from '../comparison/works';
import { percentile, perSecond, spreadOf } from '../figures';
import { watchingMemory } from '../gauges';
import { dueAtIn } from '../load';
import { duplicatesIn, latenessOf } from '../remote-receiver';
import type { Rig, Scenario } from '../rig';

const TARGET_PARTITIONS = 4;

interface Load {
  readonly count: number;
  readonly everyMs: number;
  readonly leadMs?: number;
  readonly fields?: object;
}

/** Registers triggers for moments after `startAt`, and makes sure that all are in place by then. */
export async function load(
  rig: Rig,
  client: ApiClient,
  { count, everyMs, leadMs = leadMsFor(count), fields }: Load,
): Promise<{ startAt: number; triggerIds: string[] }> {
  const series = { count, everyMs, startAt: Math.ceil(Date.now() + leadMs) };
  const triggerIds = await rig.register(client, count, (index) => dueAtIn(series, index), fields);
  await rig.applied(client, triggerIds);
  if (Date.now() > series.startAt)
    throw new Error(`Expected ${count} registers to take under ${leadMs} ms`);
  return { startAt: series.startAt, triggerIds };
}

/** The limit for one process. Its first requests warm it up, and are not counted. */
export const bare: Scenario = async ({ receiver, nodeFlags }, { burst, warmUp }) => {
  const parameters = [receiver.url, String(warmUp + burst)];
  const execArgv = [...process.execArgv, ...nodeFlags];
  fork(join(__dirname, '../bare-process.ts'), parameters, { execArgv });
  const { times } = await receiver.collect(warmUp + burst);
  return { deliveriesPerSecond: perSecond(burst, (times.at(-1) ?? 0) - (times[warmUp] ?? 0)) };
};

/** A burst to a Kafka topic. The rate counts to the broker's append of the last record. */
export const topic: Scenario = async (rig, { burst: count, warmUp }) => {
  const { client } = await rig.startServing();
  const name = await rig.topics.create(TARGET_PARTITIONS);
  const fields = { callbackUrl: null, kafka: { topic: name } };
  await rig.register(client, warmUp, Date.now, fields);
  await rig.topics.filledTo(name, warmUp);
  const { startAt, triggerIds } = await load(rig, client, { count, everyMs: 0, fields });
  await rig.topics.filledTo(name, warmUp + count);

  const appendedAt = await rig.topics.triggersIn(name);
  const times = triggerIds.map((triggerId) => appendedAt.get(triggerId) ?? -Infinity);
  if (percentile(times, 0) < startAt) throw new Error('A record is missing, or came early');
  return { deliveriesPerSecond: perSecond(count, percentile(times, 1) - startAt) };
};

export const precise: Scenario = async (rig, { steadySeconds }) => {
  const { client } = await rig.startWarm();
  const steady = { count: 200 * steadySeconds, everyMs: 10, fields: { precise: true } };
  const { triggerIds } = await load(rig, client, steady);
  return spreadOf(latenessOf(await rig.receiver.receive(triggerIds)));
};

/** A burst of ten times the size. */
export const flood: Scenario = async (rig, { batch: count }) => {
  const { client } = await rig.startWarm();
  const { startAt, triggerIds } = await load(rig, client, { count, everyMs: 0 });
  await sleep(Math.max(0, startAt - Date.now() - 1000));
  const [arrivals, memory] = await watchingMemory(client, rig.receiver.receive(triggerIds));
  return {
    deliveriesPerSecond: perSecond(count, percentile(arrivals.times, 1) - startAt),
    duplicates: duplicatesIn(arrivals),
    ...memory,
  };
};
