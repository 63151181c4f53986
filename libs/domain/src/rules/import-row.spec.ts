import { cancelled, cancelRequested, fired, given, NOW, registered, triggerId } from '../testing';

const idempotency = { key: 'hold-7', fingerprint: 'a' };
const rowAfter = (...history) => given(...history).rows.get(triggerId);
const imported = (row) => ({ type: 'RowImported', row });
const importing = (state, row) => state.when({ type: 'ImportRow', row }, { now: NOW + 5 }).events;
const reservation = { type: 'Reservation', caller: 'shop', idempotencyKey: 'hold-7', triggerId };

it('takes a trigger with its idempotency key', () => {
  const row = rowAfter(registered({ idempotency }));
  expect(importing(given(), row)).toEqual([imported(row), imported(reservation)]);
});

it('does not bring back a trigger that has moved on here', () => {
  expect(importing(given(registered(), cancelled), rowAfter(registered()))).toEqual([]);
});

it('takes a key only from an earlier trigger that has ended', () => {
  const row = rowAfter(registered({ idempotency }));
  const holder = (id, ...more) =>
    given(...[registered({ idempotency }), ...more].map((event) => ({ ...event, triggerId: id })));
  expect(importing(holder('trg_a', cancelled), row)).toEqual([
    imported(row),
    imported(reservation),
  ]);
  expect(importing(holder('trg_a'), row)).toEqual([imported(row)]);
  expect(importing(holder('trg_z', cancelled), row)).toEqual([imported(row)]);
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
