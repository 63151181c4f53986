import { jobKey, newRetarget } from '@tocsin/domain';
import { cancelTag, NOW } from '@tocsin/domain/testing';
import { FULL_FRAME_BYTES } from '@tocsin/formats';
import { silentLogger } from '@tocsin/system';
import { DEFAULT_BATCHING } from '../processor-settings';
import { FiringBench, register } from '../testing/firing-bench';
import { Jobs } from './jobs';
import { Reconciler } from './reconciler';

let alarms, bench;
async function open(settings = {}) {
  alarms = [];
  const logger = { ...silentLogger, error: (fields) => alarms.push(fields), child: () => logger };
  bench = await FiringBench.open(settings, logger);
}
afterEach(() => bench.close());

async function load(prefix, count, overrides = {}) {
  const ids = Array.from({ length: count }, (_, index) => `${prefix}${1000 + index}`);
  for (const id of ids) await bench.submit([register(id, { tags: ['sale'], ...overrides })]);
  return ids;
}

async function jobOf(jobId = 'first') {
  const { rows } = bench.replica;
  const [job] = await rows.read([jobKey('shop', jobId)], (key) => rows.get(key));
  return job;
}

async function finish(jobs = bench.timerService.jobs) {
  while (jobs.haveWork) {
    await jobs.readAhead();
    await jobs.advance(bench.newDraft());
  }
}

it('goes a page for each frame, counts exactly, and spares what came after it', async () => {
  await open();
  const ids = await load('a', 22);
  await bench.fire();
  await bench.submit([cancelTag('sale')]);
  const later = await load('A', 2);

  await bench.advanceJobs();
  expect(await jobOf()).toMatchObject({ endedAt: null, task: { cancelled: 1, inFlight: 4 } });
  await bench.answer(ids.slice(0, 4), 500);
  expect(await bench.fire()).toEqual(later);
  await finish();
  expect(await jobOf()).toMatchObject({ endedAt: NOW, task: { cancelled: 18, inFlight: 4 } });
  expect(new Set(ids.map((id) => bench.latest.get(id).type))).toEqual(
    new Set(['TriggerCancelled']),
  );
});

it('is finished by the next owner, from where it had got to', async () => {
  await open();
  await load('a', 12);
  await bench.fire();
  await bench.submit([cancelTag('sale')]);
  await bench.advanceJobs();

  const heir = new Jobs(bench.context, bench.replica);
  await heir.load();
  await finish(heir);
  expect((await jobOf()).task).toMatchObject({ cancelled: 8, inFlight: 4 });
});

it('does not keep a small job waiting behind a large one', async () => {
  await open();
  await load('a', 50);
  await load('b', 2, { tags: ['small'] });
  await bench.submit([cancelTag('sale'), cancelTag('small', 'second')]);
  await bench.advanceJobs();
  await bench.advanceJobs();
  expect([(await jobOf()).endedAt, (await jobOf('second')).endedAt]).toEqual([null, NOW]);
});

it.each([
  ['blocked', () => undefined],
  ['cancelled', finish],
])('clears a lane of triggers that are %s many windows at a time', async (_, runJob) => {
  await open({ batching: DEFAULT_BATCHING, maxTimers: 1000 });
  await bench.timerService.sweep();
  await load('a', 90);
  await load('b', 1, { tags: [] });
  await bench.timerService.sweep();
  await bench.submit([cancelTag('sale')]);
  await runJob();

  for (let frame = 0; frame < 2; frame++) await bench.lanes.fireInTurns(bench.newDraft());
  expect(bench.statusOf('b1000')).toBe('in_flight');
  await finish();
  expect((await jobOf()).task.cancelled).toBe(90);
});

it('raises no alarm while it is under way', async () => {
  await open();
  await load('a', 12);
  await bench.submit([cancelTag('sale')]);
  await bench.advanceJobs();
  expect(await bench.fire()).toEqual([]);

  const reconciler = new Reconciler(bench.context, bench.replica, bench.timerService);
  do {
    await bench.clock.advance(reconciler.dueInMs + 1);
    await reconciler.step();
    await bench.fire(bench.clock.now());
  } while (reconciler.dueInMs < 60_000);
  expect(alarms).toEqual([]);
});

it('takes about half of a frame at most, with the longest keys', async () => {
  await open({ batching: DEFAULT_BATCHING });
  for (let index = 0; index < 300; index++) {
    await load(`a${index}`, 1, { key: `${'🔑'.repeat(197)}${index}` });
  }
  await bench.submit([cancelTag('sale')]);
  const draft = bench.newDraft();
  await bench.timerService.jobs.readAhead();
  await bench.timerService.jobs.advance(draft);
  expect(draft.events.count).toBeGreaterThan(200);
  expect(draft.events.bytes).toBeLessThan(FULL_FRAME_BYTES / 2);
});

describe('a retarget', () => {
  const task = newRetarget('https://shop.example', 'https://new.example', false);
  const start = { type: 'StartBulkChange', caller: 'shop', jobId: 'first', task };

  it('finds rows that are only in memory, and is finished by the next owner, with each row counted once', async () => {
    await open();
    const ids = await load('trg_a', 30);
    await bench.replica.flush();
    ids.push(...(await load('trg_b', 30)));
    await load('trg_c', 3, { caller: 'bank' });
    const fired = await bench.fire();
    await bench.submit([start]);
    for (let frame = 0; frame < 4; frame++) await bench.advanceJobs();
    const { endedAt, task: soFar } = await jobOf();
    expect([endedAt, soFar.triggers > 0]).toEqual([null, true]);

    const heir = new Jobs(bench.context, bench.replica);
    await heir.load();
    await finish(heir);
    expect((await jobOf()).task).toMatchObject({ triggers: 60, examined: 63 });
    const urls = ids.map((id) => bench.latest.get(id).registration.delivery.target.url);
    expect(new Set(urls)).toEqual(new Set(['https://new.example/holds']));

    await bench.answer(fired, 200);
    expect(new Set(fired.map((id) => bench.statusOf(id)))).toEqual(new Set(['delivered']));
    expect(alarms).toEqual([]);
  });

  it("runs after its caller's last, and many of them hold up no other job", async () => {
    await open();
    const ids = await load('trg_a', 40);
    await load('b', 2, { tags: ['small'] });
    const onward = newRetarget('https://new.example', 'https://newer.example', false);
    const many = Array.from({ length: 20 }, (_, index) => ({
      ...start,
      jobId: `next${index}`,
      task: onward,
    }));
    for (const command of [start, ...many, cancelTag('small', 'small')])
      await bench.submit([command]);
    for (let frame = 0; frame < 3; frame++) await bench.advanceJobs();
    expect([(await jobOf()).endedAt, (await jobOf('small')).endedAt]).toEqual([null, NOW]);

    await finish();
    expect((await jobOf('next0')).task.triggers).toBe(ids.length);
    expect(await jobOf('next19')).toMatchObject({ endedAt: NOW, task: { triggers: 0 } });
  });

  it('fits a frame with the longest new URL', async () => {
    await open({ batching: DEFAULT_BATCHING });
    await load('trg_a', 600);
    await bench.submit([
      { ...start, task: { ...task, to: 'https://new.example/'.padEnd(4000, 'x') } },
    ]);
    await finish();
    expect([(await jobOf()).task.triggers, alarms]).toEqual([600, []]);
  });
});
