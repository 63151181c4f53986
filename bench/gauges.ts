import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiClient } from '../test/support/api-client';
import type { Figures } from './figures';

const LOOK_EVERY_MS = 1000;

async function metric(client: ApiClient, name: string): Promise<number> {
  const { text } = await client.call('GET', '/metrics');
  return Number(new RegExp(`^${name} (.+)$`, 'm').exec(text)?.[1]);
}

export const residentMiB = async (client: ApiClient): Promise<number> =>
  Math.round((await metric(client, 'process_resident_memory_bytes')) / 2 ** 20);

/** Of all the process's threads. */
export const cpuSeconds = (client: ApiClient): Promise<number> =>
  metric(client, 'process_cpu_seconds_total');

/** Resolves once history has all that was journaled before the call. */
export async function historyCaughtUp(client: ApiClient): Promise<void> {
  const calledAt = performance.now();
  for (;;) {
    const waitedMs = performance.now() - calledAt;
    const { lagMs } = (await client.call('GET', '/v1/dead-letters?limit=1')).json;
    if (typeof lagMs === 'number' && lagMs <= waitedMs) return;
    await sleep(LOOK_EVERY_MS / 4);
  }
}

/** The work's result, and the resident memory before it and at its peak in each quarter of it. */
export async function watchingMemory<Result>(
  client: ApiClient,
  work: Promise<Result>,
): Promise<[Result, Figures]> {
  const samplesMiB = [await residentMiB(client)];
  const over = work.then(() => true);
  while (!(await Promise.race([over, sleep(LOOK_EVERY_MS, false)]))) {
    samplesMiB.push(await residentMiB(client));
  }
  const size = samplesMiB.length / 4;
  const peaks = [1, 2, 3, 4].map((quarter) => {
    const samples = samplesMiB.slice(Math.floor((quarter - 1) * size), Math.ceil(quarter * size));
    return [`residentPeakInQuarter${quarter}MiB`, Math.max(...samples)] as const;
  });
  return [await work, { residentBeforeMiB: samplesMiB[0] ?? NaN, ...Object.fromEntries(peaks) }];
}
