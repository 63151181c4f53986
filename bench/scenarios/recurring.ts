import { setTimeout as sleep } from 'node:timers/promises';
import { percentile, perSecond } from '../figures';
import { watchingMemory } from '../gauges';
import { type Arrivals, duplicatesIn } from '../remote-receiver';
import type { Scenario } from '../rig';

/** The slowest that a run allows for, in putting schedules and in delivering their runs. */
const SLOWEST_PER_SECOND = { puts: 6000, deliveries: 500 };
const SPARE_MS = 10_000;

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

  await sleep(Math.max(0, dueAt - 1000 - Date.now()));
  const limitMs = allowanceMs(count, SLOWEST_PER_SECOND.deliveries);
  const [arrivals, memory] = await watchingMemory(client, rig.receiver.collect(count, limitMs));
  expectOneRunEach(arrivals, names, dueAt);
  return {
    putsPerSecond,
    deliveriesPerSecond: perSecond(count, percentile(arrivals.times, 1) - dueAt),
    duplicates: duplicatesIn(arrivals),
    ...memory,
  };
};

/** There are as many ids as names, so if no name is missing, none has two. */
function expectOneRunEach(arrivals: Arrivals, names: readonly string[], dueAt: number): void {
  const arrived = new Set(arrivals.scheduleNames);
  const missing = names.filter((name) => !arrived.has(name)).length;
  const misplaced = arrivals.scheduledTimes.filter((slotAt) => slotAt !== dueAt).length;
  if (missing + misplaced > 0) {
    throw new Error(`${missing} schedules did not run, and ${misplaced} runs had another slot`);
  }
}
