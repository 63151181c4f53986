import type { ApiClient } from '../../test/support/api-client';
import { percentile, perSecond, spreadOf } from '../figures';
import { duplicatesIn, latenessOf } from '../remote-receiver';
import type { Rig, Scenario } from '../rig';

const BURST = 100_000;
const STEADY_SECONDS = 30;

/** Registers triggers for moments after `startAt`, and makes sure that all are in place by then. */
export async function load(
  rig: Rig,
  client: ApiClient,
  { count, everyMs, leadMs }: { count: number; everyMs: number; leadMs: number },
): Promise<{ startAt: number; triggerIds: string[] }> {
  const startAt = Date.now() + leadMs;
  const triggerIds = await rig.register(client, count, (index) => startAt + index * everyMs);
  await rig.applied(client, triggerIds);
  if (Date.now() > startAt)
    throw new Error(`Expected ${count} registers to take under ${leadMs} ms`);
  return { startAt, triggerIds };
}

/** All due at one instant. The rate counts from that instant to the last arrival. */
export const burst: Scenario = async (rig) => {
  const { client } = await rig.startWarm();
  const { startAt, triggerIds } = await load(rig, client, {
    count: BURST,
    everyMs: 0,
    leadMs: 15_000,
  });
  const arrivals = await rig.receiver.receive(triggerIds);
  return {
    deliveriesPerSecond: perSecond(BURST, percentile(arrivals.times, 1) - startAt),
    duplicates: duplicatesIn(arrivals),
  };
};

/** One due each millisecond. Lateness runs from `fireAt` to the request's arrival. */
export const lateness: Scenario = async (rig) => {
  const { client } = await rig.startWarm();
  const { triggerIds } = await load(rig, client, {
    count: STEADY_SECONDS * 1000,
    everyMs: 1,
    leadMs: 7000,
  });
  const arrivals = await rig.receiver.receive(triggerIds);
  return { ...spreadOf(latenessOf(arrivals)), duplicates: duplicatesIn(arrivals) };
};
