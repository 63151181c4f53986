import { setTimeout as sleep } from 'node:timers/promises';
import { kafka } from './support/back-ends';
import {
  nameOf,
  putSchedule,
  runFrom,
  runsOf,
  slotOf,
  slotsFrom,
  slotsRun,
  wholeSecondIn,
} from './support/schedules';
import { PARTITIONS, sharedSite } from './support/site';

const IS_SOAK = process.env.TOCSIN_TEST_SOAK === 'true';
const [SCHEDULES, SECONDS_EACH_SIDE] = IS_SOAK ? [1000, 15] : [30, 2];
const EVERY_MS = IS_SOAK ? 15_000 : 2000;
const LIMIT_MS = 360_000;

const site = sharedSite();

it.concurrent(
  'gives each slot of one-second schedules exactly one trigger id, through kill -9 of their owner',
  async () => {
    const flags = kafka();
    const [owner, receiver] = await Promise.all([site.dev(flags), site.receiver()]);
    await owner.tocsin.serving(PARTITIONS);
    const schedules = Array.from({ length: SCHEDULES }, (_, index) => ({
      name: `tick-${index}`,
      ...(index % 2 === 0 ? { cron: '* * * * * *' } : { everySeconds: 1 }),
      startAt: new Date(0),
      catchUp: 'all',
      callbackUrl: receiver.url,
      timeoutSeconds: 3,
    }));
    const { json } = await owner.api.call('POST', '/v1/schedules/batch', { schedules });
    expect(json.results.filter(({ httpStatus }) => httpStatus > 202)).toEqual([]);
    const firstAt = wholeSecondIn(1);

    // At a slot's first arrival, the owner is in the middle of firing the rest.
    const killAt = firstAt + SECONDS_EACH_SIDE * 1000;
    await receiver.arrivals.find((arrival) => slotOf(arrival) >= killAt, 'runs', LIMIT_MS);
    await owner.tocsin.stop('SIGKILL');
    const heir = await site.dev(flags);
    await heir.tocsin.serving(PARTITIONS);

    const lastAt = wholeSecondIn(SECONDS_EACH_SIDE * 1000);
    const slots = slotsFrom(firstAt, (lastAt - firstAt) / 1000 + 1);
    const awaited = new Set(schedules.flatMap(({ name }) => slots.map((at) => `${name} ${at}`)));
    const isLast = (arrival) =>
      awaited.delete(`${nameOf(arrival)} ${slotOf(arrival)}`) && awaited.size === 0;
    await receiver.arrivals.find(isLast, 'a run for every slot', LIMIT_MS);
    await heir.api.sentinel(await site.receiver());
    await heir.tocsin.stop('SIGKILL');

    const runs = new Map(schedules.map(({ name }) => [name, []]));
    for (const arrival of receiver.arrivals.items) {
      if (slots.includes(slotOf(arrival))) runs.get(nameOf(arrival)).push(arrival);
    }
    for (const [name, arrivals] of runs) expect([name, slotsRun(arrivals)]).toEqual([name, slots]);
    expect(receiver.arrivals.items.filter((arrival) => arrival.at < slotOf(arrival))).toEqual([]);
  },
  LIMIT_MS,
);

it.concurrent(
  'after four slots of downtime, runs none with skip, one with latest and four with all',
  async () => {
    const [{ tocsin, api }, receiver] = await Promise.all([site.dev(kafka()), site.receiver()]);
    await tocsin.serving(PARTITIONS);
    const missed = slotsFrom(wholeSecondIn(Math.max(EVERY_MS, 4000)), 4, EVERY_MS);
    const policies = ['skip', 'latest', 'all'];
    const put = (name, catchUp, endAt) =>
      putSchedule(api, name, {
        everySeconds: EVERY_MS / 1000,
        startAt: new Date(missed[0]),
        endAt,
        catchUp,
        callbackUrl: receiver.url,
      });
    // With an end, the count does not depend on how long the restart takes.
    await Promise.all(
      policies.flatMap((each) => [
        put(each, each, new Date(missed[3])),
        put(`endless-${each}`, each, null),
      ]),
    );

    await tocsin.stop('SIGKILL');
    expect(Date.now()).toBeLessThan(missed[0]);
    await sleep(missed[3] - Date.now());
    await tocsin.start();
    await tocsin.serving(PARTITIONS);
    const backAt = Date.now();
    await Promise.all(policies.map((each) => runFrom(receiver, `endless-${each}`, backAt)));
    await Promise.all(['latest', 'all'].map((name) => runFrom(receiver, name, missed[3])));
    await api.sentinel(await site.receiver());
    await tocsin.stop('SIGKILL');

    const slotsOf = (name) => slotsRun(runsOf(receiver, name));
    expect(policies.map(slotsOf)).toEqual([[], [missed[3]], missed]);
    expect(slotsOf('endless-skip')[0]).toBeGreaterThan(missed[3]);
    expect(slotsOf('endless-latest')[0]).toBeGreaterThanOrEqual(missed[3]);
    expect(slotsOf('endless-all').slice(0, 4)).toEqual(missed);
  },
  LIMIT_MS,
);
