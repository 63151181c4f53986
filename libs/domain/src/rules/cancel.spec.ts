import {
  cancelled,
  cancelOf,
  cancelRequested,
  deadLettered,
  delivered,
  fired,
  given,
  NOW,
  registered,
  released,
  retried,
  triggerId,
} from '../testing';

const cancel = cancelOf();
const final = { events: [cancelled], verdict: { type: 'Cancelled', triggerId } };

it.each([
  ['before its time', []],
  ['between retries', [fired(), retried()]],
  ['after a hand-back', [fired(), released()]],
  ['once dead-lettered', [fired(), deadLettered]],
])('cancels a trigger %s', (_, history) => {
  expect(given(registered(), ...history).when(cancel)).toEqual(final);
});

it('answers a repeat alike, and records nothing', () => {
  expect(given(registered(), cancelled).when(cancel)).toEqual({ ...final, events: [] });
});

it('promises nothing while a lease is open, even one that has run out', () => {
  const verdict = { type: 'InFlight', triggerId };
  expect(given(registered(), fired()).when(cancel, { now: NOW * 2 })).toEqual({
    events: [cancelRequested],
    verdict,
  });
  expect(given(registered(), fired(), cancelRequested).when(cancel)).toEqual({
    events: [],
    verdict,
  });
});

it('is too late for a delivered trigger', () => {
  expect(given(registered(), fired(), delivered).when(cancel)).toEqual({
    events: [],
    verdict: { type: 'AlreadyDelivered', triggerId },
  });
});

it('follows an alias', () => {
  const state = given(registered(), {
    type: 'TriggerAliased',
    triggerId: 'trg_alias',
    originalId: triggerId,
  });
  expect(state.when(cancelOf('trg_alias'))).toEqual(final);
  expect(state.when({ ...cancelOf('trg_alias'), caller: 'bank' }).verdict).toEqual({
    type: 'NotFound',
  });
});

it('tells a rejected id from an unknown one, but only to its caller', () => {
  const state = given({
    type: 'TriggerRejected',
    triggerId,
    caller: 'shop',
    fireAt: NOW,
    reason: 'idempotency_key_reused',
  });
  expect(state.when(cancel)).toEqual({ events: [], verdict: { type: 'AlreadyRejected' } });
  expect(state.when({ ...cancel, caller: 'bank' })).toEqual({
    events: [],
    verdict: { type: 'NotFound' },
  });
});

it("does not find another caller's trigger", () => {
  expect(given(registered()).when({ ...cancel, caller: 'bank' })).toEqual({
    events: [],
    verdict: { type: 'NotFound' },
  });
});
