import { ok } from 'node:assert';
import { partitionOf } from '@tocsin/domain';
import { sleep, systemClock } from '@tocsin/system';
import type { Receiver } from '../../support/receiver';
import type { Accepted, Caller } from './caller';
import { firstArrival, PARTITIONS } from './site';

const EVERY_MS = 50;

/** Registers triggers that a job beside them should not disturb. */
export async function bystandersUntil(
  signal: AbortSignal,
  api: Caller,
  receiver: Receiver,
): Promise<Accepted[]> {
  const registering = [];
  while (!signal.aborted) {
    registering.push(api.add({ callbackUrl: receiver.url, delaySeconds: 0.5 }));
    await sleep(systemClock, EVERY_MS, signal);
  }
  return Promise.all(registering);
}

/** Waits for them all, expects none to be early, and says for each partition how late they were. */
export async function latenessOf(
  bystanders: readonly Accepted[],
  receiver: Receiver,
): Promise<string[]> {
  const lateness = Array.from({ length: PARTITIONS }, (): number[] => []);
  for (const { triggerId, fireAt } of bystanders) {
    const { at } = await firstArrival(receiver, triggerId);
    lateness[partitionOf(triggerId, PARTITIONS)]?.push(at - Date.parse(fireAt));
  }
  ok(Math.min(...lateness.flat()) >= 0, 'A bystander was early');
  return lateness.map((some) => {
    some.sort((a, b) => a - b);
    const at = (share: number) => some[Math.ceil(share * some.length) - 1] ?? 0;
    return `${some.length} late by p50 ${at(0.5)} ms, p99 ${at(0.99)} ms, at most ${at(1)} ms`;
  });
}
