import { entryOnList, jobBoardKey, jobKey, MAX_RUNNING_JOBS, tagKey } from '..';
import {
  aRegistration,
  aResult,
  cancelled,
  cancelOf,
  cancelRequested,
  cancelTag,
  deadLettered,
  delivered,
  fired,
  given,
  HOUR_MS,
  NOW,
  registered,
  triggerId,
  updateOf,
} from '../testing';

const tags = ['other', 'sale'];
const start = cancelTag('sale');
const fire = (key = triggerId) => ({ type: 'FireTrigger', key });
const request = (type, id, more = {}) => ({
  type,
  triggerId: id,
  registration: aRegistration({ tags, ...more }),
});
const page = (ids, isLastPage = true, jobId = 'first') => ({
  type: 'AdvanceJob',
  key: jobKey('shop', jobId),
  entries: ids.map((id) => entryOnList(tagKey('shop', 'sale'), 0, id)),
  isLastPage,
});
const jobIn = ({ rows }, jobId = 'first') => rows.get(jobKey('shop', jobId));
const typesOf = ({ events }) => events.map(({ type }) => type);

it.each([
  ['pending', [], [cancelled], [1, 0]],
  ['dead-lettered', [fired(), deadLettered], [cancelled], [1, 0]],
  ['expired', [{ ...cancelled, type: 'TriggerExpired' }], [cancelled], [1, 0]],
  ['in flight', [fired()], [cancelRequested], [0, 1]],
  ['in flight, and cancelled before', [fired(), cancelRequested], [], [0, 1]],
  ['cancelled', [cancelled], [], [0, 0]],
  ['delivered', [fired(), delivered], [], [0, 0]],
])('cancels and counts a trigger that is %s', (_, history, events, counts) => {
  const state = given(registered({ tags }), ...history).after(start);
  const task = { ...jobIn(state).task, cancelled: counts[0], inFlight: counts[1] };
  const job = { ...jobIn(state), cursor: { at: 0, key: triggerId }, task };
  expect(state.when(page([triggerId], false))).toEqual({
    events: [...events, { type: 'JobAdvanced', job }],
  });
});

it('lifts its block at its end, and is forgotten a day later', () => {
  const state = given().after(start, page([]));
  const key = jobKey('shop', 'first');
  expect([...state.rows.keys()]).toEqual([key, jobBoardKey('shop')]);
  expect(state.rows.get(jobBoardKey('shop'))).toMatchObject({ started: 1, running: 0 });
  const forgetting = (hours) =>
    typesOf(state.when({ type: 'ForgetRow', key }, { now: NOW + hours * HOUR_MS }));
  expect([23, 24].map(forgetting)).toEqual([[], ['RowForgotten']]);
});

it('starts once for a job id, under way or ended', () => {
  const state = given().after(start);
  expect(state.when(start)).toEqual({ events: [] });
  expect(state.after(page([])).when(start)).toEqual({ events: [] });
});

it("is refused past the limit, which is each caller's own", () => {
  const state = given();
  state.rows.set(jobBoardKey('shop'), { type: 'JobBoard', started: 9, running: MAX_RUNNING_JOBS });
  expect(state.when(start)).toEqual({ events: [], verdict: { type: 'TooManyJobs' } });
  expect(typesOf(state.when({ ...start, caller: 'bank' }))).toEqual(['JobStarted']);
});

describe('before its cursor comes to a trigger', () => {
  const owed = ['TriggerCancelled', 'JobAdvanced'];
  const key = 'k';

  it.each([
    [fire(), [], undefined],
    [cancelOf(), [], 'Cancelled'],
    [updateOf({ priority: 1 }), [], 'NotUpdatable'],
    [request('RegisterTrigger', 'trg_new', { key }), ['TriggerRegistered'], 'Registered'],
    [request('UpsertTrigger', 'trg_new', { key }), ['TriggerRegistered'], 'Registered'],
  ])('$type finds it cancelled, and it counts once', (command, events, verdict) => {
    const state = given(registered({ tags, key })).after(start);
    const decision = state.when(command);
    expect([typesOf(decision), decision.verdict?.type]).toEqual([[...owed, ...events], verdict]);
    expect(jobIn(state.after(command, page([triggerId]))).task).toMatchObject({
      cancelled: 1,
      inFlight: 0,
    });
  });

  it('an attempt that fails is not made again', () => {
    const failure = {
      type: 'RecordAttempt',
      triggerId,
      lease: 1,
      result: aResult(500),
      retryAfterMs: null,
    };
    const state = given(registered({ tags }), fired()).after(start, failure);
    expect(typesOf(state.when(fire(), { now: NOW + HOUR_MS }))).toEqual(owed);
  });
});

it.each([
  ['with another tag', [request('RegisterTrigger', triggerId, { tags: ['sale:'] }), start]],
  ['of another caller', [request('RegisterTrigger', triggerId, { caller: 'bank' }), start]],
  [
    'registered after it, whatever the clocks say',
    [start, request('RegisterTrigger', triggerId, { acceptedAt: 0 })],
  ],
  [
    'that was given the tag after it',
    [
      request('UpsertTrigger', triggerId, { key: 'k', tags: [] }),
      start,
      request('UpsertTrigger', 'trg_b', { key: 'k' }),
    ],
  ],
])('spares a trigger %s', (_, commands) => {
  expect(
    typesOf(
      given()
        .after(...commands)
        .when(fire()),
    ),
  ).toEqual(['TriggerFired']);
});

it('passes over an entry whose trigger has lost the tag', () => {
  const state = given(registered({ tags, key: 'k' })).after(
    request('UpsertTrigger', 'trg_b', { key: 'k', tags: [] }),
    start,
  );
  expect(typesOf(state.when(page([triggerId], false)))).toEqual(['JobAdvanced']);
});

it('leaves the block to a later job of the same tag', () => {
  const state = given().after(
    start,
    request('RegisterTrigger', triggerId),
    cancelTag('sale', 'second'),
    page([]),
  );
  expect(state.rows.has(tagKey('shop', 'sale'))).toBe(true);
  expect(jobIn(state.after(fire()), 'second').task.cancelled).toBe(1);
});
