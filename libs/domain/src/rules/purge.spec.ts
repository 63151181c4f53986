import { lookUp } from '../state';
import {
  aRegistration,
  aResult,
  cancelled,
  cancelOf,
  deadLettered,
  delivered,
  fired,
  given,
  NOW,
  registered,
  subject,
  triggerId,
} from '../testing';
import { byKey } from '../trigger';

const purge = cancelOf(triggerId, true);
const named = { key: 'user-7', idempotency: { key: 'once', fingerprint: 'f' } };
const purged = { type: 'TriggerPurged', ...subject };
const report = (statusCode) => ({
  type: 'RecordAttempt',
  triggerId,
  lease: 1,
  result: aResult(statusCode),
  retryAfterMs: null,
});

it.each([
  ['pending', [], [cancelled, purged], 'Cancelled'],
  ['dead-lettered', [fired(), deadLettered], [cancelled, purged], 'Cancelled'],
  ['cancelled', [cancelled], [purged], 'Cancelled'],
  ['delivered', [fired(), delivered], [purged], 'AlreadyDelivered'],
])('erases a trigger that is %s, with its keys', (_, history, events, type) => {
  expect(given(registered(), ...history).when(purge)).toEqual({
    events,
    verdict: { type, triggerId },
  });
  expect(given(registered(named), ...history).after(purge).rows).toEqual(new Map());
});

it.each([
  ['TriggerDelivered', report(200)],
  ['TriggerCancelled', report(500)],
  ['TriggerCancelled', { type: 'HandBack', triggerId, lease: 1, reason: 'no socket' }],
  ['TriggerCancelled', { type: 'ExpireLease', key: triggerId }],
])(
  'waits for the lease, whatever cancels come before and after, and follows its %s',
  (type, end) => {
    const state = given(registered(), fired()).after(cancelOf(), purge, cancelOf());
    expect(state.when(purge)).toEqual({ events: [], verdict: { type: 'InFlight', triggerId } });
    expect(state.when(end, { now: NOW * 2 }).events).toMatchObject([{ type }, purged]);
  },
);

it('leaves the key to a later trigger that has taken it', () => {
  const later = {
    type: 'RegisterTrigger',
    triggerId: 'trg_later',
    registration: aRegistration({ key: named.key }),
  };
  const { rows } = given(registered(named), cancelled).after(later, purge);
  expect([rows.size, lookUp(rows, 'shop', byKey(named.key)).triggerId]).toEqual([2, 'trg_later']);
});

it("erases a rejection, and nothing of another caller's", () => {
  const state = given({ type: 'TriggerRejected', ...subject });
  expect(state.when(purge)).toEqual({ events: [purged], verdict: { type: 'AlreadyRejected' } });
  expect(state.when({ ...purge, caller: 'bank' }).events).toEqual([]);
});
