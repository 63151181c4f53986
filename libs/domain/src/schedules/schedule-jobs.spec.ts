import { jobKey } from '../row-keys';
import { aTemplate, deleteOf, digest, NOW, putOf, RunningSchedule } from '../testing';
import { MAX_BACKFILL_RUNS } from './schedule';

const backfillOf = (from, to) => ({
  type: 'BackfillSchedule',
  ...digest,
  jobId: 'fill',
  range: { from: NOW + from * 1000, to: NOW + to * 1000 },
});
const [FILL, DELETE] = [jobKey('shop', 'fill'), jobKey('shop', 'delete')];
const page = { type: 'AdvanceJob', key: FILL, entries: [], isLastPage: false };

describe('a delete', () => {
  function withRunsOfEveryKind() {
    const schedule = new RunningSchedule().until(45);
    const [dead, retried, inFlight] = schedule.fired.map(({ triggerId }) => triggerId);
    schedule.answer(dead, 410);
    schedule.answer(retried, 500);
    schedule.do(backfillOf(-15, 0));
    schedule.finish(FILL);
    schedule.do(deleteOf());
    return { schedule, inFlight };
  }

  it('cancels what waits, stops the retries of what is in flight, and leaves dead letters', () => {
    const { schedule, inFlight } = withRunsOfEveryKind();
    expect(schedule.finish(DELETE)).toMatchObject({ cancelled: 4, inFlight: 1 });
    schedule.answer(inFlight, 500);
    expect(schedule.runs.map(({ status }) => status)).toEqual([
      'failed',
      ...Array(5).fill('cancelled'),
    ]);
    expect(schedule.row).toBeUndefined();
  });

  it('and a PUT that were both on their way while a slot ran do not run it again', () => {
    const definition = { startAt: NOW, catchUp: 'all' };
    const schedule = new RunningSchedule(definition).until(31);
    schedule.do(deleteOf());
    schedule.do(putOf(definition, NOW + 14_000));
    expect(schedule.until(45).slots).toEqual([15, 30, 45]);
  });

  it('is final before its job has got anywhere, and spares a new schedule of that name', () => {
    const { schedule, inFlight } = withRunsOfEveryKind();
    const before = schedule.runs.map(({ leases }) => leases);
    schedule.answer(inFlight, 500);
    schedule.do(putOf({}, NOW + 45_000));
    expect(schedule.until(60).runs.map(({ leases }) => leases)).toEqual([...before, 1, 0]);
    expect(schedule.finish(DELETE)).toMatchObject({ cancelled: 5, inFlight: 0 });
  });
});

describe('a backfill', () => {
  it('runs the slots of its range that have come, in order, and leaves the schedule as it is', () => {
    const schedule = new RunningSchedule({
      maxRuns: 1,
      template: aTemplate({ expiresAfterMs: 2000 }),
    });
    const { row } = schedule;
    schedule.do(backfillOf(-3000, 500));
    expect(schedule.finish(FILL)).toMatchObject({ slots: 201, runs: 201 });
    const dueTimes = schedule.runs.slice(1).map(({ statusAt }) => statusAt - NOW);
    expect(dueTimes).toEqual([...Array(201).keys()]);
    expect(schedule.until(1).slots).toEqual(dueTimes.map((index) => index * 15 - 3000));
    expect(schedule.row).toEqual(row);
  });

  it('makes no run of a range that is too large', () => {
    const schedule = new RunningSchedule();
    schedule.do(backfillOf(-15 * MAX_BACKFILL_RUNS, 0));
    expect(schedule.finish(FILL)).toMatchObject({ stage: 'too_large', runs: 0 });
    expect(schedule.runs).toHaveLength(1);
  });

  it('makes one run a page with the largest payload, and stops with its schedule', () => {
    const delivery = { ...aTemplate().delivery, payload: Buffer.alloc(256 * 1024) };
    const schedule = new RunningSchedule({ template: aTemplate({ delivery }) });
    for (const command of [backfillOf(-150, 0), page, page, deleteOf()]) schedule.do(command);
    schedule.at(1).do(putOf({}, NOW + 1000));
    expect(schedule.finish(FILL)).toMatchObject({ slots: 11, runs: 1 });
  });
});
