import { scheduleKey } from '@tocsin/domain';
import { NOW, putOf } from '@tocsin/domain/testing';
import { silentLogger } from '@tocsin/system';
import { Failure } from '../replica/frame-draft';
import { FiringBench, register } from '../testing/firing-bench';

const MINUTE_MS = 60_000;
const inZone = (timezone) => ({ type: 'Cron', expression: '* * * * *', timezone, dialect: null });

let alarms, bench;
beforeEach(async () => {
  alarms = [];
  const error = ({ alarm, command }) => alarms.push(`${alarm} ${command}`);
  const logger = { ...silentLogger, error, child: () => logger };
  bench = await FiringBench.open({}, logger);
  await bench.timerService.sweep();
});
afterEach(() => bench.close());

/** Changes the schedule's zone alone, as if it had been put under a Node that knew that zone. */
async function setZone(timezone) {
  const { rows } = bench.replica;
  const key = scheduleKey('shop', putOf().name);
  const [schedule] = await rows.read([key], () => rows.get(key));
  const definition = { ...schedule.definition, recurrence: inZone(timezone) };
  rows.set(key, { ...schedule, definition });
  rows.endFrame();
  return schedule;
}

it('holds the run of a schedule whose zone is unknown, fires the rest, and tries each minute', async () => {
  await bench.submit([putOf({ recurrence: inZone('UTC') })]);
  const { upcoming } = (await setZone('Mars/Olympus')).progress;
  await bench.submit([register('a', { fireAt: upcoming.fireAt + 1 })]);
  await bench.clock.advance(upcoming.fireAt + 1 - NOW);

  expect([await bench.fire(), await bench.fire()]).toEqual([['a'], []]);
  expect([alarms, bench.failureCounts.timer]).toEqual([['decision FireTrigger'], 1]);
  await bench.clock.advance(MINUTE_MS);
  expect([await bench.fire(), bench.failureCounts.timer]).toEqual([[], 2]);

  await setZone('UTC');
  await bench.clock.advance(MINUTE_MS);
  expect(await bench.fire()).toHaveLength(1);
  expect((await setZone('UTC')).progress).toMatchObject({ status: 'active', runs: 1 });
});

it('gives a job that throws no more turns until a minute has passed', async () => {
  const { caller, name } = putOf();
  const range = { from: NOW - 3 * MINUTE_MS, to: NOW - 1 };
  await bench.submit([
    putOf({ recurrence: inZone('UTC') }),
    { type: 'PauseSchedule', caller, name },
    { type: 'BackfillSchedule', caller, name, range, jobId: 'job' },
  ]);
  await setZone('Mars/Olympus');
  const { jobs } = bench.timerService;

  await bench.advanceJobs();
  expect([jobs.haveWork, alarms]).toEqual([false, ['decision AdvanceJob']]);

  await setZone('UTC');
  await bench.clock.advance(MINUTE_MS);
  await bench.timerService.sweep();
  while (jobs.haveWork) await bench.advanceJobs();
  expect([...bench.latest.values()].map(({ type }) => type)).toContain('JobEnded');
  expect(bench.failureCounts).toEqual({ input: 0, timer: 0, job: 1 });
});

const { delivery } = register('bad').registration;
it.each([
  ['cannot be encoded', { fireAt: NOW + 0.5 }],
  ['are larger than a frame', { delivery: { ...delivery, payload: Buffer.alloc(1_000_000) } }],
])('keeps nothing of a command whose events %s', async (_, fields) => {
  const draft = bench.newDraft();

  expect(await draft.run([register('a'), register('bad', fields), register('b')])).toBe(3);

  expect([draft.events.count, [...bench.latest.keys()]]).toEqual([2, ['a', 'b']]);
  expect([alarms, await bench.fire()]).toEqual([['decision RegisterTrigger'], ['a', 'b']]);
});

it("keeps none of a command's events if a later one cannot be applied", () => {
  const draft = bench.newDraft();
  const registered = { ...register('a'), type: 'TriggerRegistered', jobsBefore: 0 };
  // Applying it reads a row that was never loaded, which throws.
  const released = { type: 'LeaseReleased', triggerId: 'b', reason: '', nextAttemptAt: NOW };

  expect(draft.recordIfRoom([registered, released])).toBeInstanceOf(Failure);

  expect([draft.events.count, draft.eventTypes.size, bench.latest.size]).toEqual([0, 0, 0]);
  expect(draft.recordIfRoom([registered])).toBe(true);
});
