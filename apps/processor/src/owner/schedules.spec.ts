import { jobKey, scheduleKey } from '@tocsin/domain';
import { aTemplate, cancelOf, cancelTag, deleteOf, NOW, putOf } from '@tocsin/domain/testing';
import { MAX_APPEND_BYTES } from '@tocsin/log';
import { silentLogger } from '@tocsin/system';
import { DEFAULT_BATCHING } from '../processor-settings';
import { FiringBench, register } from '../testing/firing-bench';
import { Reconciler } from './reconciler';

let alarms, bench;
async function open(settings = {}) {
  alarms = [];
  const logger = {
    ...silentLogger,
    error: ({ first }) => alarms.push(first.key),
    child: () => logger,
  };
  bench = await FiringBench.open(settings, logger);
  await bench.timerService.sweep();
}
afterEach(() => bench.close());

const put = (name, definition) => ({ ...putOf(definition), name });

async function rowAt(key) {
  const { rows } = bench.replica;
  return (await rows.read([key], () => rows.get(key)))[0];
}
const upcomingOf = async (name) => (await rowAt(scheduleKey('shop', name))).progress.upcoming;

/** Delivers all that fires, and returns each run as its schedule's name and its slot's second. */
async function deliver() {
  const runs = [];
  for (let ids = await bench.fire(); ids.length > 0; ids = await bench.fire()) {
    for (const { schedule } of ids.map((id) => bench.latest.get(id))) {
      runs.push(`${schedule.name} ${(schedule.slotAt - NOW) / 1000}`);
    }
    await bench.answer(ids, 200);
    await bench.clock.advance(10);
  }
  return runs.sort();
}

async function finishJobs() {
  while (bench.timerService.jobs.haveWork) await bench.advanceJobs();
}

it.each([
  [
    'a paused queue',
    () => bench.queues.set('default', { paused: true }),
    () => bench.queues.clear(),
  ],
  [
    'an outage',
    () => bench.lanes.outage.noteFree(NOW),
    () => bench.lanes.outage.noteFree(bench.clock.now()),
  ],
])('piles nothing up behind %s, and then catches up by each policy', async (_, hold, release) => {
  await open();
  await bench.submit(['skip', 'latest', 'all'].map((catchUp) => put(catchUp, { catchUp })));
  hold();
  for (let second = 0; second <= 60; second++) {
    await bench.clock.advance(1000);
    if (bench.queues.size > 0) await bench.fire();
  }
  expect([...bench.latest.keys()].filter((key) => key.startsWith('trg_'))).toHaveLength(3);
  release();
  expect(await deliver()).toEqual(['all 15', 'all 30', 'all 45', 'all 60', 'latest 60']);
});

it('drops no run with skip that only waited its turn', async () => {
  await open();
  const recurrence = { type: 'Cron', expression: '0 9 * * *', timezone: 'UTC', dialect: null };
  const names = [...'abcdefgh'];
  for (const name of names) await bench.submit([put(name, { catchUp: 'skip', recurrence })]);
  await bench.clock.advance((await upcomingOf('a')).slotAt - NOW);
  const first = await bench.fire();
  for (let second = 0; second < 60; second++) {
    await bench.clock.advance(1000);
    await bench.fire();
  }
  await bench.answer(first, 200);
  expect([first.length, (await deliver()).length]).toEqual([4, 4]);
});

it.each([1e11, -1e11])(
  'takes a clock that is off by %d ms for a moment for no hold',
  async (stepMs) => {
    await open();
    await bench.submit([
      put('a', { catchUp: 'skip', recurrence: { type: 'Interval', everyMs: 60_000 } }),
    ]);
    await bench.clock.advance(60_000);
    await deliver();
    await bench.clock.advance(60_000);
    for (let second = 0; second < 40; second++) {
      bench.lanes.review();
      await bench.clock.advance(1000);
    }
    const now = jest.spyOn(bench.clock, 'now').mockReturnValue(bench.clock.now() + stepMs);
    bench.lanes.review();
    now.mockRestore();
    expect(await deliver()).toEqual(['a 120']);
  },
);

it('reads the rows of many schedules in a few batches', async () => {
  await open({ batching: DEFAULT_BATCHING, maxTimers: 1000 });
  await bench.submit(
    Array.from({ length: 200 }, (_, index) => put(`s${index}`, { overlap: 'skip' })),
  );
  const runs = [...bench.latest.keys()].filter((key) => key.startsWith('trg_'));
  await bench.replica.flush();
  await bench.clock.advance(15_000);
  const reads = jest.spyOn(bench.keyValues, 'get');
  expect(await bench.newDraft().run(runs.map((key) => ({ type: 'FireTrigger', key })))).toBe(200);
  // The runs' pointers and blocks, and then a sample of the other rows and the rest of them.
  expect(reads.mock.calls.map(([keys]) => keys.length)).toEqual([200, 4, 13, 188]);
});

it('keeps a frame within one append with the largest payloads, and loses no run', async () => {
  await open({ batching: DEFAULT_BATCHING, maxInFlight: 1000 });
  const delivery = (length) => ({ ...aTemplate().delivery, payload: Buffer.alloc(length) });
  await bench.submit([put('large', { template: aTemplate({ delivery: delivery(290_000) }) })]);
  await bench.clock.advance(15_000);
  await bench.timerService.sweep();

  const draft = bench.newDraft();
  const later = { fireAt: NOW * 2, delivery: delivery(230_000) };
  await draft.run([register('a', later), register('b', later)]);
  await bench.lanes.fireInTurns(draft);
  expect([draft.events.count, draft.isFull]).toEqual([2, true]);
  expect(draft.events.bytes).toBeLessThan(MAX_APPEND_BYTES);
  expect(await deliver()).toEqual(['large 15']);
});

it('wakes a schedule whose run was cancelled by tag', async () => {
  await open();
  await bench.submit([put('a', { template: aTemplate({ tags: ['sale'] }) }), cancelTag('sale')]);
  await finishJobs();
  await bench.clock.advance(15_000);
  expect(await deliver()).toEqual([]);
  await bench.clock.advance(15_000);
  expect(await deliver()).toEqual(['a 30']);
});

it("finds a deleted schedule's runs in the store, and no others", async () => {
  await open();
  const range = { from: NOW - 149_000, to: NOW };
  const backfill = (name) => ({
    type: 'BackfillSchedule',
    caller: 'shop',
    name,
    jobId: name,
    range,
  });
  for (const name of ['digest', 'digests']) await bench.submit([put(name)]);
  await bench.clock.advance(15_000);
  await bench.fire();
  await bench.submit([backfill('digest'), backfill('digests')]);
  await finishJobs();
  await bench.submit([deleteOf()]);
  await finishJobs();
  expect((await rowAt(jobKey('shop', 'delete'))).task).toMatchObject({
    cancelled: 11,
    inFlight: 1,
  });
});

it('has the reconciler give a stalled schedule its run, and leave the others alone', async () => {
  await open();
  const recurrence = { type: 'Interval', everyMs: 86_400_000 };
  await bench.submit(['lost', 'well', 'asleep'].map((name) => put(name, { recurrence })));
  await bench.submit([cancelOf((await upcomingOf('asleep')).triggerId)]);
  bench.replica.rows.set((await upcomingOf('lost')).triggerId, undefined);
  bench.replica.rows.endFrame();

  const reconciler = new Reconciler(bench.context, bench.replica, bench.timerService);
  do {
    await bench.clock.advance(reconciler.dueInMs + 1);
    await bench.fire(bench.clock.now());
    await reconciler.step();
  } while (reconciler.dueInMs < 60_000);
  await bench.fire();
  expect(alarms).toEqual([scheduleKey('shop', 'lost')]);
  expect(await rowAt((await upcomingOf('lost')).triggerId)).toMatchObject({ status: 'pending' });
});
