import { reservationKey } from '../row-keys';
import { lookUp } from '../state';
import {
  apply,
  aRegistration,
  aResult,
  cancelled,
  cancelRequested,
  deadLettered,
  delivered,
  fired,
  given,
  HOUR_MS,
  NOW,
  registered,
  released,
  retried,
  triggerId,
  updateOf,
} from '../testing';
import { byId, byKey } from '../trigger';

const key = 'cart-7';
const put = (id, overrides = {}) => ({
  type: 'UpsertTrigger',
  triggerId: id,
  registration: aRegistration({ key, acceptedAt: NOW, fireAt: NOW + 5, ...overrides }),
});
const second = put('trg_second');
const takesKey = { ...second, type: 'TriggerRegistered', jobsBefore: 0 };
const forget = (state, rowKey, hours) =>
  state
    .when({ type: 'ForgetRow', key: rowKey }, { now: NOW + hours * HOUR_MS })
    .events.map(({ type }) => type);

it('replaces a trigger that was never issued, and its own id leads there', () => {
  const state = given(registered({ key }));
  const { registration } = second;
  expect(state.when(second)).toEqual({
    events: [
      {
        type: 'TriggerUpdated',
        triggerId,
        registration,
        jobsBefore: 0,
        nextAttemptAt: NOW + 5,
        isReplacement: true,
      },
      { type: 'TriggerAliased', triggerId: 'trg_second', originalId: triggerId },
    ],
    verdict: { type: 'Replaced', triggerId },
  });
  state.after(second);
  for (const ref of [byKey(key), byId('trg_second')]) {
    expect(lookUp(state.rows, 'shop', ref)).toMatchObject({
      triggerId,
      registration,
      statusAt: NOW + 5,
    });
  }
});

it.each([
  ['is free', [], []],
  ['was delivered', [fired(), delivered], []],
  ['was cancelled', [cancelled], []],
  ['is a dead letter, which stays', [fired(), deadLettered], []],
  ['is between retries', [fired(), retried()], [{ ...cancelled, key }]],
  ['had a lease with no result', [fired(), released()], [{ ...cancelled, key }]],
  ['is in flight', [fired()], [cancelRequested]],
])('makes a new trigger if the key %s', (_, history, superseded) => {
  const state = history.length > 0 ? given(registered({ key }), ...history) : given();
  expect(state.when(second)).toEqual({
    events: [...superseded, takesKey],
    verdict: { type: 'Registered' },
  });
});

it('does not retry a trigger that was superseded in flight', () => {
  const state = given(registered({ key }), fired()).after(second);
  const result = aResult(500);
  expect(
    state.when({ type: 'RecordAttempt', triggerId, lease: 1, result, retryAfterMs: null }).events,
  ).toEqual([{ ...cancelled, key, failure: result }]);
});

it('keeps an alias through updates, and lets it go once a later upsert has replaced its request', () => {
  const state = given(registered({ key })).after(second);
  apply(state.rows, state.when(updateOf({ priority: 1 })).events, NOW + 1);
  expect(forget(state, 'trg_second', 24)).toEqual(['TriggerAliased']);
  apply(state.rows, state.when(put('trg_third')).events, NOW + 1);
  expect([23, 24].map((hours) => forget(state, 'trg_second', hours))).toEqual([
    [],
    ['RowForgotten'],
  ]);
});

describe('with idempotency keys', () => {
  const numbered = (id, number, more = {}) =>
    put(id, {
      fireAt: NOW + number,
      idempotency: { key: `put-${number}`, fingerprint: 'f' },
      ...more,
    });
  let state;
  beforeEach(() => {
    state = given().after(numbered(triggerId, 1), numbered('trg_b', 2), numbered('trg_c', 3));
  });

  it.each([1, 2, 3])('answers a repeat of number %d as before, and undoes nothing', (number) => {
    expect(state.when(numbered('trg_again', number))).toEqual({
      events: [{ type: 'TriggerAliased', triggerId: 'trg_again', originalId: triggerId }],
      verdict: { type: 'Repeated', triggerId, fireAt: NOW + number },
    });
  });

  it("refuses another request under a replaced one's key", () => {
    const other = put('trg_other', { idempotency: { key: 'put-1', fingerprint: 'other' } });
    expect(state.when(other).verdict).toEqual({ type: 'IdempotencyKeyReused' });
  });

  it("frees a replaced request's key after a retention, and holds the standing one's", () => {
    const now = NOW + 24 * HOUR_MS;
    const verdicts = [2, 3].map(
      (number) =>
        state.when(numbered('trg_late', number, { acceptedAt: now }), { now }).verdict.type,
    );
    expect(verdicts).toEqual(['Replaced', 'Repeated']);
    const forgotten = [2, 3].map((number) =>
      forget(state, reservationKey('shop', key, `put-${number}`), 24),
    );
    expect(forgotten).toEqual([['RowForgotten'], []]);
  });
});
