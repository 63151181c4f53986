import { decide, rowAt, scheduleKey } from '@tocsin/domain';
import { aResult, DECISION_CONTEXT, deleteOf, digest, putOf } from '@tocsin/domain/testing';
import { RegionWorld, TIMEOUT_MS } from './world';

const KEY = scheduleKey(digest.caller, digest.name);
const everyMs = (ms) => ({ recurrence: { type: 'Interval', everyMs: ms } });
let world, eu, us;

const rowIn = (region) => rowAt(region.rows, 'Schedule', KEY);
const put = (region, fields) =>
  region.do(
    putOf(
      { fingerprint: String(world.now), ...everyMs(1000), catchUp: 'all', ...fields },
      world.now,
    ),
  );
const slotsOf = (name) =>
  world.deliveries.filter(({ region }) => region === name).map(({ slotAt }) => slotAt);

function start(fields) {
  world = new RegionWorld(1);
  [eu, us] = world.regions;
  put(eu, { regions: ['eu', 'us'], ...fields });
  world.pass(2 * TIMEOUT_MS);
}

/** Fires eu's next run, and leaves its attempt open. */
function issue() {
  const { triggerId, fireAt } = rowIn(eu).progress.upcoming;
  world.now = Math.max(world.now, fireAt);
  eu.wake();
  eu.do({ type: 'FireTrigger', key: triggerId });
  return triggerId;
}

it.each([
  ['made local and deleted', () => put(eu, {})],
  ['deleted, made anew as a local one, and deleted', () => [eu.do(deleteOf('first')), put(eu, {})]],
])('does not bring back a schedule that was %s while its standby was down', (_, prepare) => {
  start();
  us.state = 'dead';
  prepare();
  eu.do(deleteOf());
  us.restart();
  us.state = 'up';
  world.pass(TIMEOUT_MS);
  expect([rowIn(eu), rowIn(us)]).toEqual([undefined, undefined]);
});

it.each([[['us', 'eu']], [['us']], [null]])(
  'takes the list %j in the standby only while the active region is away',
  (regions) => {
    start();
    expect(put(us, { regions })).toEqual({
      events: [],
      verdict: { type: 'ScheduleRunsElsewhere' },
    });
    eu.state = 'dead';
    world.pass(2 * TIMEOUT_MS);
    expect(put(us, { regions }).verdict.type).toBe('ScheduleChanged');
  },
);

it('repeats no slot when the active region makes another the primary', () => {
  start();
  put(eu, { regions: ['us', 'eu'] });
  world.pass(TIMEOUT_MS);
  expect(Math.min(...slotsOf('us'))).toBe(Math.max(...slotsOf('eu')) + 1000);
});

it.each([
  ['PauseSchedule', 'ResumeSchedule', 'paused'],
  ['ResumeSchedule', 'PauseSchedule', 'active'],
])(
  'lets the later %s hold, though it changes nothing in its own region',
  (later, earlier, status) => {
    start();
    const call = (region, type) => region.do({ type, ...digest, acceptedAt: world.now });
    call(eu, later);
    world.pass(3000);
    world.cuts.add('eu>us').add('us>eu');
    world.pass(1000);
    call(eu, earlier);
    world.pass(1000);
    call(us, later);
    world.cuts.clear();
    world.pass(3000);
    expect([eu, us].map((region) => rowIn(region).progress.status)).toEqual([status, status]);
  },
);

it.each([
  ['all', (count) => count >= 8],
  ['latest', (count) => count <= 2],
  ['skip', (count) => count <= 1],
])('applies catchUp: %s at a takeover, with overlap: queue', (catchUp, isRight) => {
  start({ catchUp, overlap: 'queue' });
  eu.state = 'dead';
  const struckAt = world.now;
  world.pass(3 * TIMEOUT_MS);
  expect(slotsOf('us').length).toBeGreaterThan(5);
  expect(isRight(slotsOf('us').filter((slotAt) => slotAt < struckAt + TIMEOUT_MS).length)).toBe(
    true,
  );
});

it('goes on with a retry in a region that is taken off the list', () => {
  start();
  const triggerId = issue();
  eu.do({ type: 'RecordAttempt', triggerId, lease: 1, result: aResult(503), retryAfterMs: 30_000 });
  put(eu, { regions: ['us', 'eu'] });
  world.pass(3000);
  put(us, { regions: ['us'] });
  world.pass(3000);
  expect(rowIn(eu)).toBeUndefined();
  expect([...eu.rows.values()].filter(({ type }) => type === 'Job')).toEqual([]);
  expect(eu.rows.get(triggerId)).toMatchObject({ status: 'pending', attempts: 1 });
});

describe.each([
  ['is in flight', () => undefined],
  ['was handed back', (triggerId) => eu.do({ type: 'HandBack', triggerId, lease: 1, reason: '' })],
])('a run that %s untried, when its owner is replaced', (_, leave) => {
  let slotAt;
  const doneThrough = () => eu.reportFor(us.requestFor('eu')).copies[0].doneThrough;
  beforeEach(() => {
    start();
    const triggerId = issue();
    ({ slotAt } = eu.rows.get(triggerId).registration.schedule);
    leave(triggerId);
    eu.restart();
    eu.wake();
  });

  it('is not reported as done while the new owner waits to hear from its standby', () => {
    expect(doneThrough()).toBeLessThan(slotAt);
  });

  it('is not reported as done once the new owner is on duty', () => {
    for (const end = world.now + TIMEOUT_MS; world.now <= end; world.now += 1000) eu.wake();
    expect(doneThrough()).toBeLessThan(slotAt);
  });
});

it('plans a run for a standby that is no longer a region', () => {
  start();
  const { events } = decide(
    us.rows,
    { type: 'WakeSchedule', key: KEY },
    { ...DECISION_CONTEXT, now: world.now },
  );
  expect(events.map(({ type }) => type)).toContain('TriggerRegistered');
});
