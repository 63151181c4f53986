import { setTimeout as sleep } from 'node:timers/promises';
import { TEST_SECRETS } from '../../test/support/tocsin-process';
import { type Figures, percentile, perSecond, spreadOf } from '../figures';
import { type Series, tomorrow } from '../load';
import { Poster } from '../poster';
import { type Arrivals, duplicatesIn, latenessOf } from '../remote-receiver';
import type { Rig, Sizes } from '../rig';
import type { Contender } from './contenders';

const CONNECTIONS = 64;
const SLOW_ANSWER_MS = 50;
const BACKGROUND_REGISTERS_PER_SECOND = 500;
/** The slowest that a contender may register what is about to fall due. */
const SLOWEST_LOAD_PER_SECOND = 12_000;
const HEADERS = [
  ...['content-type', 'application/json'],
  ...['authorization', `Bearer ${TEST_SECRETS.TOCSIN_API_KEY}`],
];

export type Work = (contender: Contender, rig: Rig, sizes: Sizes) => Promise<Figures>;

export const leadMsFor = (count: number): number => 1500 + (1000 * count) / SLOWEST_LOAD_PER_SECOND;

/** Registers triggers ahead of their time, and waits for every one. Nothing slows their falling due. */
async function fire(
  contender: Contender,
  { receiver }: Rig,
  { count, everyMs }: Omit<Series, 'startAt'>,
  meanwhile?: (startAt: number) => Promise<void>,
): Promise<Arrivals & { startAt: number }> {
  const startAt = Math.ceil(Date.now() + leadMsFor(count));
  const ids = await contender.add({ count, everyMs, startAt });
  await contender.applied(ids);
  if (Date.now() > startAt) throw new Error(`Registering ${count} took until after they were due`);
  const [arrivals] = await Promise.all([receiver.receive(ids), meanwhile?.(startAt)]);
  return { ...arrivals, startAt };
}

/** Until its compilers have warmed up, on both a burst and a steady flow. */
export async function warmUp(
  contender: Contender,
  rig: Rig,
  { warmUp: count }: Sizes,
): Promise<void> {
  await rig.receiver.receive(await contender.add({ count, everyMs: 0.3, startAt: Date.now() }));
}

/** The rate counts from the instant at which all are due to the last arrival. */
export const burst: Work = async (contender, rig, { burst: count }) => {
  const arrivals = await fire(contender, rig, { count, everyMs: 0 });
  return {
    deliveriesPerSecond: perSecond(count, percentile(arrivals.times, 1) - arrivals.startAt),
    duplicates: duplicatesIn(arrivals),
  };
};

/** A smaller burst, to a receiver that takes its time. Concurrency, not CPU, is then the limit. */
export const slowBurst: Work = async (contender, rig, sizes) => {
  await contender.useAllConnections();
  rig.receiver.answerAfter(SLOW_ANSWER_MS);
  try {
    return await burst(contender, rig, { ...sizes, burst: sizes.burst / 5 });
  } finally {
    rig.receiver.answerAfter(0);
  }
};

/** The same burst, and then 1,000 a second, for a worker with an empty handler. */
export const workers: Work = async (contender, _, { burst: count, steadySeconds, warmUp }) => {
  const handle = async (series: Omit<Series, 'startAt'>, leadMs: number) => {
    const startAt = Math.ceil(Date.now() + leadMs);
    await contender.applied(await contender.add({ ...series, startAt, isForWorkers: true }));
    if (leadMs > 0 && Date.now() > startAt) throw new Error('Registering took until they were due');
    const latenessMs = await contender.handled(series.count);
    if (latenessMs.some((lateMs) => lateMs < 0)) throw new Error('A job came early');
    return { latenessMs, tookMs: Date.now() - startAt };
  };
  await handle({ count: warmUp, everyMs: 0.3 }, 0);
  const steady = { count: 1000 * steadySeconds, everyMs: 1 };
  const { latenessMs } = await handle(steady, leadMsFor(steady.count));
  const { tookMs } = await handle({ count, everyMs: 0 }, leadMsFor(count));
  return { jobsPerSecond: perSecond(count, tookMs), ...spreadOf(latenessMs) };
};

export const lateness: Work = async (contender, rig, { steadySeconds }) => {
  const poster = new Poster(`${contender.url}/v1/triggers`, CONNECTIONS);
  const body = JSON.stringify(rig.trigger(tomorrow()));
  const keepRegistering = async (startAt: number): Promise<void> => {
    const posts = [];
    while (posts.length < BACKGROUND_REGISTERS_PER_SECOND * steadySeconds) {
      const waitMs = startAt + (1000 * posts.length) / BACKGROUND_REGISTERS_PER_SECOND - Date.now();
      if (waitMs > 0) await sleep(waitMs);
      posts.push(poster.post(HEADERS, body));
    }
    await Promise.all(posts);
  };
  const at = async (name: string, rate: number, meanwhile?: typeof keepRegistering) => {
    const series = { count: rate * steadySeconds, everyMs: 1000 / rate };
    const { p50Ms = NaN, p99Ms = NaN } = spreadOf(
      latenessOf(await fire(contender, rig, series, meanwhile)),
    );
    return { [`${name}P50Ms`]: p50Ms, [`${name}P99Ms`]: p99Ms };
  };
  return {
    ...(await at('at1000', 1000)),
    ...(await at('at5000', 5000)),
    ...(await at('withRegisters', 1000, keepRegistering).finally(() => poster.close())),
  };
};

/** Each connection sends its next as soon as it has an answer. The first quarter is not counted. */
export const register: Work = async (contender, rig, { steadySeconds }) => {
  const poster = new Poster(`${contender.url}/v1/triggers`, CONNECTIONS);
  const body = JSON.stringify(rig.trigger(tomorrow()));
  const countedMs = steadySeconds * 750;
  const countFrom = performance.now() + steadySeconds * 250;
  const latenciesMs: number[] = [];
  const keepSending = async (): Promise<void> => {
    for (let at = performance.now(); at < countFrom + countedMs; at = performance.now()) {
      await poster.post(HEADERS, body);
      if (at >= countFrom) latenciesMs.push(performance.now() - at);
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, keepSending)).finally(() => poster.close());
  return { registersPerSecond: perSecond(latenciesMs.length, countedMs), ...spreadOf(latenciesMs) };
};

export const batch: Work = async (contender, _, { batch: count }) => {
  const startedAt = performance.now();
  const ids = await contender.add({ count, everyMs: 1, startAt: tomorrow() });
  const acknowledgedPerSecond = perSecond(count, performance.now() - startedAt);
  await contender.applied(ids);
  return {
    acknowledgedPerSecond,
    appliedPerSecond: perSecond(count, performance.now() - startedAt),
  };
};
