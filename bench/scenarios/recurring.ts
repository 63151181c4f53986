import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiClient } from '../../test/support/api-client';
import { type Figures, percentile, perSecond } from '../figures';
import { type Arrivals, duplicatesIn } from '../remote-receiver';
import { residentMiB, type Scenario } from '../rig';

/** The slowest that a run allows for, in putting schedules and in delivering their runs. */
const SLOWEST_PER_SECOND = { puts: 2000, deliveries: 500 };
const SPARE_MS = 10_000;
const SAMPLE_EVERY_MS = 1000;

const allowanceMs = (count: number, ratePerSecond: number): number =>
  SPARE_MS + Math.ceil(count / ratePerSecond) * 1000;

function dailyAt(instant: number): string {
  const date = new Date(instant);
  return `${date.getUTCSeconds()} ${date.getUTCMinutes()} ${date.getUTCHours()} * * *`;
}

/** Daily cron schedules, all due at one instant. The rate counts from it to the last arrival. */
export const schedules: Scenario = async (rig, { schedules: count }) => {
  const { client } = await rig.startWarm();
  const putFrom = Date.now();
  const leadMs = allowanceMs(count, SLOWEST_PER_SECOND.puts);
  const dueAt = Math.ceil((putFrom + leadMs) / 1000) * 1000;
  const names = await rig.putSchedules(client, count, { cron: dailyAt(dueAt) });
  const putsPerSecond = perSecond(count, Date.now() - putFrom);
  if (Date.now() > dueAt) throw new Error(`Expected ${count} puts to take under ${leadMs} ms`);

  await sleep(Math.max(0, dueAt - SAMPLE_EVERY_MS - Date.now()));
  const residentBeforeMiB = await residentMiB(client);
  const burst = new AbortController();
  const [arrivals, samplesMiB] = await Promise.all([
    rig.receiver
      .collect(count, allowanceMs(count, SLOWEST_PER_SECOND.deliveries))
      .finally(() => burst.abort()),
    sampleMemory(client, burst.signal),
  ]);
  expectOneRunEach(arrivals, names, dueAt);
  return {
    putsPerSecond,
    deliveriesPerSecond: perSecond(count, percentile(arrivals.times, 1) - dueAt),
    duplicates: duplicatesIn(arrivals),
    residentBeforeMiB,
    ...peaksByQuarter(samplesMiB),
  };
};

async function sampleMemory(client: ApiClient, signal: AbortSignal): Promise<number[]> {
  const samplesMiB = [];
  while (!signal.aborted) {
    await sleep(SAMPLE_EVERY_MS);
    samplesMiB.push(await residentMiB(client));
  }
  return samplesMiB;
}

function peaksByQuarter(samplesMiB: readonly number[]): Figures {
  const size = samplesMiB.length / 4;
  return Object.fromEntries(
    [1, 2, 3, 4].map((quarter) => [
      `residentPeakInQuarter${quarter}MiB`,
      Math.max(...samplesMiB.slice(Math.floor((quarter - 1) * size), Math.ceil(quarter * size))),
    ]),
  );
}

/** There are as many ids as names, so if no name is missing, none has two. */
function expectOneRunEach(arrivals: Arrivals, names: readonly string[], dueAt: number): void {
  const arrived = new Set(arrivals.scheduleNames);
  const missing = names.filter((name) => !arrived.has(name)).length;
  const misplaced = arrivals.scheduledTimes.filter((slotAt) => slotAt !== dueAt).length;
  if (missing + misplaced > 0) {
    throw new Error(`${missing} schedules did not run, and ${misplaced} runs had another slot`);
  }
}
