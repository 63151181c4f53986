import { latestOfKey } from '../state';
import {
  cancelled,
  cancelRequested,
  cancelTag,
  fired,
  given,
  NOW,
  registered,
  triggerId,
} from '../testing';

const idempotency = { key: 'hold-7', fingerprint: 'a' };
const rowAfter = (...history) => given(...history).rows.get(triggerId);
const imported = (row) => ({ type: 'RowImported', row });
const importing = (state, row) => state.when({ type: 'ImportRow', row }, { now: NOW + 5 }).events;
const reservation = {
  type: 'Reservation',
  caller: 'shop',
  key: null,
  idempotency,
  triggerId,
  fireAt: NOW,
  replacedAt: null,
};

it('takes a trigger with its idempotency key', () => {
  const row = rowAfter(registered({ idempotency }));
  expect(importing(given(), row)).toEqual([imported(row), imported(reservation)]);
});

it('does not bring back a trigger that has moved on here', () => {
  expect(importing(given(registered(), cancelled), rowAfter(registered()))).toEqual([]);
});

it('takes a key only from a trigger that has ended, and is earlier if both have', () => {
  const row = rowAfter(registered({ idempotency }));
  const holder = (id, ...more) =>
    given(...[registered({ idempotency }), ...more].map((event) => ({ ...event, triggerId: id })));
  expect(importing(holder('trg_a', cancelled), row)).toEqual([
    imported(row),
    imported(reservation),
  ]);
  expect(importing(holder('trg_a'), row)).toEqual([imported(row)]);
  const ended = rowAfter(registered({ idempotency }), cancelled);
  expect(importing(holder('trg_z', cancelled), ended)).toEqual([imported(ended)]);
});

it("ends another cluster's lease", () => {
  const [leased, doomed] = [
    rowAfter(registered(), fired()),
    rowAfter(registered(), fired(), cancelRequested),
  ];
  expect(importing(given(), leased)).toEqual([
    imported({ ...leased, status: 'pending', statusAt: NOW + 5 }),
  ]);
  expect(importing(given(), doomed)).toEqual([
    imported({ ...doomed, status: 'cancelled', statusAt: NOW + 5 }),
  ]);
});

describe('of triggers with a key', () => {
  const keyed = (id, ...more) => ({
    ...rowAfter(registered({ key: 'k' }), ...more),
    triggerId: id,
  });
  const stateWith = (rows) =>
    given().after(...rows.map((row) => ({ type: 'ImportRow', row }))).rows;

  it.each([
    ['the latest', [keyed('trg_a', cancelled), keyed('trg_b', cancelled)], 'trg_b'],
    ['the unfinished one', [keyed('trg_a'), keyed('trg_b', cancelled)], 'trg_a'],
    [
      'the one that superseded',
      [keyed('trg_a'), keyed('trg_b', fired(), cancelRequested)],
      'trg_a',
    ],
  ])('gives the key to %s, in either order', (_, rows, holder) => {
    for (const order of [rows, rows.toReversed()]) {
      expect(latestOfKey(stateWith(order), 'shop', 'k').triggerId).toBe(holder);
    }
  });

  it('cancels one whose key is in use here', () => {
    expect(importing(given(registered({ key: 'k' })), keyed('trg_z'))).toEqual([
      imported({ ...keyed('trg_z'), status: 'cancelled', statusAt: NOW + 5 }),
    ]);
  });
});

it('takes the idempotency key of a replaced request, once', () => {
  const row = { ...reservation, key: 'k', replacedAt: NOW };
  expect(importing(given(registered()), row)).toEqual([imported(row)]);
  expect(importing(given(imported(row)), row)).toEqual([]);
});

it('leaves out a trigger that was waiting to be purged', () => {
  const row = rowAfter(registered(), fired(), { ...cancelRequested, purge: true });
  expect(importing(given(), row)).toEqual([]);
});

it("counts a trigger as later than this cluster's jobs, whatever another's were", () => {
  const row = { ...rowAfter(registered({ tags: ['t'] })), jobsBefore: 70 };
  expect(importing(given().after(cancelTag('t')), row)).toEqual([
    imported({ ...row, jobsBefore: 1 }),
  ]);
});
