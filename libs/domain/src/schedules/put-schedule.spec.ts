import {
  aRegistration,
  aTemplate,
  DECISION_CONTEXT,
  digest,
  given,
  HOUR_MS,
  NOW,
  putOf,
  RunningSchedule,
} from '../testing';
import { partitionOf, SHARD_COUNT, shardOfKey } from '../trigger-id';
import { nextSlots } from './slots';

const every = (seconds) => ({ type: 'Interval', everyMs: seconds * 1000 });
const changed = (overrides, seconds) =>
  putOf({ fingerprint: 'second', ...overrides }, NOW + seconds * 1000);
const typesOf = ({ events }) => events.map(({ type }) => type);

it('creates a schedule with its first run', () => {
  const { events, verdict } = given().when(putOf({ template: aTemplate({ expiresAfterMs: 5 }) }));
  const [slotAt, { triggerId }] = [NOW + 15_000, events[1]];
  const summary = {
    createdAt: NOW,
    updatedAt: NOW,
    progress: {
      status: 'active',
      upcoming: { triggerId, slotAt, fireAt: slotAt },
      wakeAt: null,
      doneThrough: NOW,
      spent: [],
      runs: 0,
      lastRunId: null,
      switchedAt: 0,
    },
  };
  const schedule = { name: 'digest', slotAt, cause: 'slot', holdsNext: false };
  expect(events).toEqual([
    { type: 'ScheduleDefined', schedule: expect.objectContaining({ ...digest, ...summary }) },
    {
      type: 'TriggerRegistered',
      triggerId,
      registration: aRegistration({
        acceptedAt: NOW,
        fireAt: slotAt,
        expiresAt: slotAt + 5,
        schedule,
      }),
      jobsBefore: 0,
    },
  ]);
  expect(verdict).toEqual({ type: 'ScheduleCreated', ...summary });
});

it('plans the next run in the decision that fires one, in the slot of its name', () => {
  const schedule = new RunningSchedule().at(15);
  const decision = schedule.do({ type: 'FireTrigger', key: schedule.upcomingId });
  expect(typesOf(decision)).toEqual(['TriggerFired', 'TriggerRegistered', 'ScheduleAdvanced']);
  const slots = schedule.runs.map(({ triggerId }) => partitionOf(triggerId, SHARD_COUNT));
  expect(slots).toEqual([shardOfKey('shop', 'digest'), shardOfKey('shop', 'digest')]);
});

it.each([
  ['from its start', { startAt: NOW + 20_000 }, [20, 35, 50]],
  ['in step with a start in the past', { startAt: NOW - 100_000 }, [5, 20, 35, 50]],
  ['up to its end', { endAt: NOW + 30_000 }, [15, 30]],
  ['as often as it may', { maxRuns: 3 }, [15, 30, 45]],
  ['never, if it has ended', { endAt: NOW - 1 }, []],
])('runs %s, as it says beforehand', (_, definition, slots) => {
  const schedule = new RunningSchedule(definition);
  const foretold = nextSlots(schedule.row, 4, NOW, DECISION_CONTEXT.calendar);
  expect(schedule.until(60).slots).toEqual(slots);
  expect(foretold.map((at) => (at - NOW) / 1000).filter((at) => at <= 60)).toEqual(slots);
  expect(schedule.row.progress.status).toBe(definition.startAt ? 'active' : 'finished');
});

it('takes the slots of a cron expression from the calendar', () => {
  const recurrence = { type: 'Cron', expression: '0 * * * *', timezone: 'UTC', dialect: null };
  const schedule = new RunningSchedule({ recurrence, startAt: NOW + HOUR_MS });
  expect(
    schedule
      .at(3600)
      .settle()
      .at(5 * 3600 + 60)
      .settle().slots,
  ).toEqual([3600, 5 * 3600]);
});

it('counts from when the PUT was accepted, not from when it was decided', () => {
  const { verdict } = given().when(putOf({ catchUp: 'all' }), { now: NOW + 60_000 });
  expect(verdict.progress.upcoming.slotAt).toBe(NOW + 15_000);
});

it('keeps jitter within the interval, so that no slot is lost to it', () => {
  const schedule = new RunningSchedule({ template: aTemplate({ jitterMs: HOUR_MS }) });
  expect(schedule.row.progress.upcoming.fireAt).toBe(NOW + 22_500);
  expect(schedule.until(70).slots).toEqual([15, 30, 45, 60]);
});

const runOf = (triggerId, idempotencyKey, named = digest) => ({
  type: 'RunSchedule',
  ...named,
  acceptedAt: NOW,
  triggerId,
  idempotencyKey,
});

describe('a run by hand with an idempotency key', () => {
  it('is made once, and the id of a repeat leads to it', () => {
    const schedule = new RunningSchedule();
    schedule.do(runOf('trg_a', 'k'));
    expect(schedule.do(runOf('trg_b', 'k'))).toEqual({
      events: [{ type: 'TriggerAliased', triggerId: 'trg_b', originalId: 'trg_a' }],
      verdict: { type: 'Repeated', triggerId: 'trg_a', fireAt: NOW },
    });
  });

  it('is no repeat of another key, of another schedule, or of a register', () => {
    const schedule = new RunningSchedule();
    const other = { ...digest, name: 'other' };
    schedule.do({ ...putOf(), ...other });
    const idempotency = { key: 'k', fingerprint: 'f' };
    for (const key of [null, digest.name]) {
      const registration = aRegistration({ key, idempotency });
      schedule.do({ type: 'RegisterTrigger', triggerId: `trg_${key}`, registration });
    }
    const runs = [runOf('trg_a', 'k'), runOf('trg_b', 'l'), runOf('trg_c', 'k', other)];
    expect(runs.map((run) => schedule.do(run).verdict.type)).toEqual(Array(3).fill('RunStarted'));
  });
});

describe('another PUT', () => {
  it('does nothing if it is unchanged, and a jittered run still fires', () => {
    const template = aTemplate({ jitterMs: 10_000 });
    const schedule = new RunningSchedule({ template }).until(17);
    const { events, verdict } = schedule.do(putOf({ template }, NOW + 17_000));
    expect([events, verdict.type]).toEqual([[], 'ScheduleUnchanged']);
    expect(schedule.until(21).slots).toEqual([15]);
  });

  it('rewrites the upcoming run under its id if the slot stays, even when that is overdue', () => {
    const schedule = new RunningSchedule().at(16);
    const { upcomingId } = schedule;
    const decision = schedule.do(changed({ template: aTemplate({ priority: 7 }) }, 16));
    expect(typesOf(decision)).toEqual(['ScheduleDefined', 'TriggerUpdated']);
    expect(schedule.settle().fired).toEqual([{ slot: 15, triggerId: upcomingId }]);
    expect(schedule.run(upcomingId).registration.priority).toBe(7);
  });

  it('replaces the upcoming run if the slots change, and keeps the anchor', () => {
    const schedule = new RunningSchedule().until(22);
    const decision = schedule.do(changed({ recurrence: every(7) }, 22));
    expect(typesOf(decision)).toEqual(['ScheduleDefined', 'TriggerCancelled', 'TriggerRegistered']);
    expect(schedule.until(36).slots).toEqual([15, 28, 35]);
  });

  it('gives no slot a second run, though it was accepted earlier or the clock steps back', () => {
    const schedule = new RunningSchedule().until(30).at(10);
    schedule.do(changed({ recurrence: every(5) }, 10));
    expect(schedule.until(40).slots).toEqual([15, 30, 35, 40]);
  });

  it('revives a finished schedule from then on', () => {
    const schedule = new RunningSchedule({ maxRuns: 1, catchUp: 'all' }).until(50);
    schedule.do(changed({ maxRuns: 2, catchUp: 'all' }, 50));
    expect(schedule.until(90).slots).toEqual([15, 60]);
  });
});

describe('a pause', () => {
  const pause = { type: 'PauseSchedule', ...digest };
  const resume = (seconds) => ({
    type: 'ResumeSchedule',
    ...digest,
    acceptedAt: NOW + seconds * 1000,
  });

  it('outlasts a PUT, and nothing of it is caught up', () => {
    const schedule = new RunningSchedule({ catchUp: 'all' }).until(20);
    expect(typesOf(schedule.do(pause))).toEqual(['TriggerCancelled', 'ScheduleAdvanced']);
    expect(schedule.do(pause).events).toEqual([]);
    schedule.do(changed({ catchUp: 'all' }, 20));
    schedule.until(65).do(resume(65));
    expect(schedule.do(resume(65)).events).toEqual([]);
    expect(schedule.until(80).slots).toEqual([15, 75]);
  });

  it('repeats no slot when it ends', () => {
    const schedule = new RunningSchedule().until(15);
    schedule.do(pause);
    schedule.do(resume(14));
    expect(schedule.until(30).slots).toEqual([15, 30]);
  });

  it('lets a run be asked for, which counts for nothing', () => {
    const schedule = new RunningSchedule({ maxRuns: 1 });
    schedule.do(pause);
    const run = runOf('trg_now', null);
    expect(schedule.do(run).verdict).toEqual({ type: 'RunStarted', triggerId: 'trg_now' });
    schedule.do(resume(0));
    expect(schedule.until(30).slots).toEqual([0, 15]);
  });
});

it.each(['Pause', 'Resume', 'Run', 'Delete', 'Backfill'])(
  "%s finds no other caller's schedule",
  (verb) => {
    const command = { type: `${verb}Schedule`, caller: 'bank', name: 'digest' };
    expect(new RunningSchedule().do(command)).toEqual({
      events: [],
      verdict: { type: 'ScheduleNotFound' },
    });
  },
);
