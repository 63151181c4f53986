import {
  aRegistration,
  deadLettered,
  delivered,
  fired,
  given,
  HOUR_MS,
  NOW,
  registered,
  triggerId,
} from '../testing';

const idempotency = { key: 'hold-7', fingerprint: 'a' };
const second = (overrides) => ({
  type: 'RegisterTrigger',
  triggerId: 'trg_second',
  registration: aRegistration(overrides),
});
const accepted = (command) => ({
  events: [{ ...command, type: 'TriggerRegistered' }],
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
        reason: 'idempotency_key_reused',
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
