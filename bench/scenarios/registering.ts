import { perSecond, spreadOf } from '../figures';
import type { Scenario } from '../rig';

const CONNECTIONS = 64;
const SINGLE_REGISTERS = 40_000;
const BATCHED_REGISTERS = 300_000;

export const tomorrow = (): number => Date.now() + 24 * 60 * 60 * 1000;

/** One trigger per request, each connection sending its next as soon as it has an answer. */
export const register: Scenario = async (rig) => {
  const { client } = await rig.startWarm();
  const body = JSON.stringify(rig.trigger(tomorrow()));
  const latenciesMs: number[] = [];
  let sent = 0;
  const keepSending = async (): Promise<void> => {
    while (sent++ < SINGLE_REGISTERS) {
      const sentAt = performance.now();
      const { status, text } = await client.register(body);
      if (status !== 201) throw new Error(`A register failed: ${text}`);
      latenciesMs.push(performance.now() - sentAt);
    }
  };

  const startedAt = performance.now();
  await Promise.all(Array.from({ length: CONNECTIONS }, keepSending));
  const elapsedMs = performance.now() - startedAt;
  return { registersPerSecond: perSecond(SINGLE_REGISTERS, elapsedMs), ...spreadOf(latenciesMs) };
};

export const batch: Scenario = async (rig) => {
  const { client } = await rig.startWarm();
  const startedAt = performance.now();
  const triggerIds = await rig.register(client, BATCHED_REGISTERS, tomorrow);
  const acknowledgedPerSecond = perSecond(BATCHED_REGISTERS, performance.now() - startedAt);
  await rig.applied(client, triggerIds);
  return {
    acknowledgedPerSecond,
    appliedPerSecond: perSecond(BATCHED_REGISTERS, performance.now() - startedAt),
  };
};
