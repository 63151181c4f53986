import { byKey, lookUp } from '..';
import {
  aRegistration,
  aResult,
  cancelOf,
  cancelTag,
  deadLettered,
  delivered,
  fired,
  given,
  NOW,
  registered,
  RunningSchedule,
  deleteOf,
  triggerId,
  updateOf,
} from '../testing';

const replayOf = (overrides) => ({
  type: 'ReplayTrigger',
  caller: 'shop',
  triggerId,
  notBefore: 0,
  ...overrides,
});
const dead = (overrides) => given(registered(overrides), fired(), deadLettered);
const successor = {
  type: 'RegisterTrigger',
  triggerId: 'trg_next',
  registration: aRegistration({ key: 'k' }),
};

it.each([
  [0, NOW],
  [NOW + 500, NOW + 500],
])('with notBefore %d is due at %d, and has its whole expiry from then', (notBefore, fireAt) => {
  const state = dead({ fireAt: NOW - 9000, expiresAt: NOW - 8000 });
  const registration = aRegistration({ fireAt, expiresAt: fireAt + 1000 });
  expect(state.when(replayOf({ notBefore }))).toEqual({
    events: [{ type: 'TriggerReplayed', triggerId, registration, jobsBefore: 0 }],
    verdict: { type: 'Replayed', triggerId, fireAt },
  });
});

it('keeps a later time that a PATCH gave it', () => {
  const state = dead().after(updateOf({ fireAt: NOW + 9000 }));
  expect(state.when(replayOf()).verdict.fireAt).toBe(NOW + 9000);
});

it('starts a fresh set of attempts in the same trace, which no old result can end', () => {
  const state = dead({ traceparent: 'trace' }).after(replayOf());
  const late = {
    type: 'RecordAttempt',
    triggerId,
    lease: 1,
    result: aResult(200),
    retryAfterMs: null,
  };
  expect(state.when(late).events).toEqual([]);
  expect(state.when({ type: 'FireTrigger', key: triggerId }).events).toEqual([
    { ...fired(2, 1), traceparent: 'trace' },
  ]);
});

it('takes its key back from a trigger that has ended', () => {
  const { rows } = dead({ key: 'k' }).after(successor, cancelOf('trg_next'), replayOf());
  expect(lookUp(rows, 'shop', byKey('k'))).toMatchObject({ triggerId, status: 'pending' });
});

it.each([
  [given(), { type: 'NotFound' }],
  [dead({ caller: 'bank' }), { type: 'NotFound' }],
  [dead().after(replayOf()), { type: 'NotReplayable', triggerId, status: 'pending' }],
  [
    given(registered(), fired(), delivered),
    { type: 'NotReplayable', triggerId, status: 'delivered' },
  ],
  [dead({ key: 'k' }).after(successor), { type: 'KeyInUse', triggerId: 'trg_next' }],
])('refusal %#', (state, verdict) => {
  expect(state.when(replayOf())).toEqual({ events: [], verdict });
});

it('does not escape a cancel by tag that came first', () => {
  const { verdict } = dead({ tags: ['sale'] })
    .after(cancelTag('sale'))
    .when(replayOf());
  expect(verdict).toEqual({ type: 'NotReplayable', triggerId, status: 'cancelled' });
});

it('fires a run whose schedule is being deleted', () => {
  const schedule = new RunningSchedule().until(15);
  const [run] = schedule.fired;
  schedule.answer(run.triggerId, 410);
  schedule.do(deleteOf());
  schedule.do(replayOf({ triggerId: run.triggerId }));
  expect(schedule.settle().fired).toEqual([run, run]);
});
