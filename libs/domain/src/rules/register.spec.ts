import { latestOfKey } from '../state';
import {
  aRegistration,
  cancelled,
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

const idempotency = { key: 'hold-7', fingerprint: 'a' };
const second = (overrides) => ({
  type: 'RegisterTrigger',
  triggerId: 'trg_second',
  registration: aRegistration(overrides),
});
const accepted = (command) => ({
  events: [{ ...command, type: 'TriggerRegistered', jobsBefore: 0 }],
  verdict: { type: 'Registered' },
});

it('accepts equal requests without a key as two triggers, and reads no row to do so', () => {
  const state = given(registered());
  const get = jest.spyOn(state.rows, 'get');
  expect(state.when(second({}))).toEqual(accepted(second({})));
  expect(get).not.toHaveBeenCalled();
});

it('answers a repeat as it answered the first, and makes its id an alias', () => {
  expect(given(registered({ idempotency })).when(second({ idempotency, fireAt: NOW + 5 }))).toEqual(
    {
      events: [{ type: 'TriggerAliased', triggerId: 'trg_second', originalId: triggerId }],
      verdict: { type: 'Repeated', triggerId, fireAt: NOW },
    },
  );
});

it('rejects another request with the same key', () => {
  const command = second({ idempotency: { ...idempotency, fingerprint: 'b' } });
  expect(given(registered({ idempotency })).when(command)).toEqual({
    events: [
      {
        type: 'TriggerRejected',
        triggerId: 'trg_second',
        caller: 'shop',
        fireAt: NOW,
        key: null,
        reason: 'idempotency_key_reused',
        holderId: null,
      },
    ],
    verdict: { type: 'IdempotencyKeyReused' },
  });
});

it("keeps one caller's keys apart from another's", () => {
  const command = second({ idempotency, caller: 'bank' });
  expect(given(registered({ idempotency })).when(command)).toEqual(accepted(command));
});

it('holds the key for as long as the trigger is unfinished', () => {
  const { verdict } = given(registered({ idempotency })).when(
    second({ idempotency, acceptedAt: NOW + 9999 * HOUR_MS }),
    {
      now: NOW + 9999 * HOUR_MS,
    },
  );
  expect(verdict.type).toBe('Repeated');
});

it.each([delivered, deadLettered])('frees the key one retention after $type', (end) => {
  const state = given(registered({ idempotency }), fired(), end);
  const later = { now: NOW + 48 * HOUR_MS };
  const [inTime, tooLate] = [-1, 0].map((ms) =>
    second({ idempotency, acceptedAt: NOW + 24 * HOUR_MS + ms }),
  );
  expect(state.when(inTime, later).verdict.type).toBe('Repeated');
  expect(state.when(tooLate, later)).toEqual(accepted(tooLate));
});

it('answers a repeat with the first time, though an update has moved it', () => {
  const state = given(registered({ idempotency })).after(updateOf({ fireAt: NOW + 5 }));
  expect(state.when(second({ idempotency })).verdict).toMatchObject({ fireAt: NOW });
});

describe('with a key', () => {
  const key = 'hold-7';

  it.each([[[]], [[fired()]]])('is rejected while the key has an unfinished trigger', (history) => {
    const rejected = { triggerId: 'trg_second', caller: 'shop', key, fireAt: NOW };
    expect(given(registered({ key }), ...history).when(second({ key }))).toEqual({
      events: [{ type: 'TriggerRejected', ...rejected, reason: 'key_in_use', holderId: triggerId }],
      verdict: { type: 'KeyInUse', triggerId },
    });
  });

  it.each([delivered, cancelled, deadLettered])('takes the key after $type', (end) => {
    const state = given(registered({ key }), fired(), end);
    expect(state.when(second({ key }))).toEqual(accepted(second({ key })));
    expect(latestOfKey(state.after(second({ key })).rows, 'shop', key).triggerId).toBe(
      'trg_second',
    );
  });

  it('takes a repeat for a repeat, not for a conflict', () => {
    const { verdict } = given(registered({ key, idempotency })).when(second({ key, idempotency }));
    expect(verdict.type).toBe('Repeated');
  });

  it.each([
    [{ key: 'a' }, { key: 'a', caller: 'bank' }],
    [{ key: 'a' }, { key: 'A' }],
    [{ key: 'a' }, { key: 'a\0' }],
    [{ idempotency }, { key: 'a', idempotency }],
    [
      { key: 'a', idempotency },
      { key: 'b', idempotency },
    ],
    [
      { key: 'a:b', idempotency: { ...idempotency, key: 'c' } },
      { key: 'a', idempotency: { ...idempotency, key: 'b:c' } },
    ],
    [
      { idempotency: { ...idempotency, key: 'a:b' } },
      { key: 'a', idempotency: { ...idempotency, key: 'b' } },
    ],
  ])('keeps %j apart from %j', (first, other) => {
    expect(given(registered(first)).when(second(other))).toEqual(accepted(second(other)));
  });
});
