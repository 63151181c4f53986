import { keyHolderKey, reservationKey, sourceKey } from '../row-keys';
import {
  cancelled,
  deadLettered,
  delivered,
  fired,
  given,
  HOUR_MS,
  NOW,
  registered,
  triggerId,
} from '../testing';

const forget = (key = triggerId) => ({ type: 'ForgetRow', key });
const forgotten = (key = triggerId) => ({ type: 'RowForgotten', key });
const after = (hours) => ({ now: NOW + hours * HOUR_MS });
const idempotency = { key: 'hold-7', fingerprint: 'a' };

it.each([
  [24, delivered],
  [24, cancelled],
  [720, deadLettered],
])('keeps an ended trigger for %d hours', (hours, end) => {
  const state = given(registered(), fired(), end);
  expect(state.when(forget(), after(hours - 0.01)).events).toEqual([]);
  expect(state.when(forget(), after(hours)).events).toEqual([forgotten()]);
});

it('never forgets an unfinished trigger', () => {
  expect(given(registered()).when(forget(), after(1e6)).events).toEqual([]);
  expect(given(registered(), fired()).when(forget(), after(1e6)).events).toEqual([]);
});

it('forgets both of its keys too, unless a later trigger has taken them', () => {
  const history = [registered({ idempotency, key: 'k' }), cancelled];
  const later = { ...registered({ idempotency, key: 'k' }), triggerId: 'trg_later' };
  expect(given(...history).when(forget(), after(24)).events).toEqual([
    forgotten(),
    forgotten(reservationKey('shop', 'k', 'hold-7')),
    forgotten(keyHolderKey('shop', 'k')),
  ]);
  expect(given(...history, later).when(forget(), after(24)).events).toEqual([forgotten()]);
});

it('keeps an alias for as long as its trigger', () => {
  const aliased = { type: 'TriggerAliased', triggerId: 'trg_alias', originalId: triggerId };
  expect(given(registered(), aliased).when(forget('trg_alias'), after(24)).events).toEqual([
    aliased,
  ]);
  expect(given(aliased).when(forget('trg_alias'), after(24)).events).toEqual([
    forgotten('trg_alias'),
  ]);
});

it('remembers a writer for a day, however short the retention of triggers', () => {
  const state = given({ type: 'WriterAdvanced', writerId: 'w', sequence: 4 });
  const retention = { endedMs: 1, deadLetterMs: 1 };
  expect(state.when(forget('writer:w'), { ...after(23), retention }).events).toEqual([]);
  expect(state.when(forget('writer:w'), after(24)).events).toEqual([forgotten('writer:w')]);
});

it('never forgets how far a source has got', () => {
  const state = given({ type: 'SourceAdvanced', topic: 'requests', partition: 0, offset: 4 });
  expect(state.rows.has(sourceKey('requests', 0))).toBe(true);
  expect(state.when(forget(sourceKey('requests', 0)), after(1e6)).events).toEqual([]);
});
