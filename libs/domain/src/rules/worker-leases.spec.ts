import { PULL } from '../targets';
import {
  aRegistration,
  cancelRequested,
  fired,
  given,
  LEASE_END,
  NOW,
  registered,
  released,
  triggerId,
} from '../testing';

const waiting = registered({ delivery: { ...aRegistration().delivery, target: PULL } });
const leased = (...events) => given(waiting, fired(), ...events);
const ref = { caller: 'shop', triggerId, lease: 1 };
const result = { startedAt: NOW - 9, durationMs: 9, statusCode: null, response: Buffer.alloc(0) };
const finish = (error, more = {}) => ({
  ...{ type: 'FinishLease', ...ref, delayMs: null, isFinal: false },
  ...{ result: { ...result, error }, ...more },
});
const [ack, nack] = [finish(null), finish('no disk')];
const release = { type: 'ReleaseLease', ...ref, delayMs: 3000 };
const extend = (until) => ({ type: 'ExtendLease', ...ref, until });

describe("a worker's report", () => {
  it.each([
    ['an ack', ack, { type: 'TriggerDelivered' }, 'delivered'],
    ['a nack', nack, { type: 'TriggerRetried', nextAttemptAt: NOW + 10_000 }, 'pending'],
    ['a nack with a delay', finish('x', { delayMs: 7 }), { nextAttemptAt: NOW + 7 }, 'pending'],
    ['a final nack', finish('x', { isFinal: true }), { type: 'TriggerDeadLettered' }, 'failed'],
    ['a release', release, { type: 'LeaseReleased', nextAttemptAt: NOW + 3000 }, 'pending'],
  ])('ends the lease on %s, and a repeat changes nothing', (_, report, event, status) => {
    const verdict = { type: 'LeaseEnded', status };
    expect(leased().when(report)).toMatchObject({ events: [event], verdict });
    expect(leased().after(report).when(report)).toEqual({ events: [], verdict });
  });

  it.each([ack, nack, release, extend(LEASE_END + 1)])(
    'is stale without its lease (%#)',
    (report) => {
      const stale = { events: [], verdict: { type: 'StaleLease' } };
      expect(leased(released(), fired(2, 1)).when(report)).toEqual(stale);
      expect(leased().when({ ...report, caller: 'other' })).toEqual(stale);
      expect(given().when(report)).toEqual(stale);
    },
  );

  it.each([nack, release])('ends a trigger whose cancel was waiting (%#)', (report) => {
    expect(leased(cancelRequested).when(report).verdict.status).toBe('cancelled');
  });
});

describe('a heartbeat', () => {
  it('lengthens a lease, and never shortens one', () => {
    const until = LEASE_END + 1;
    expect(leased().when(extend(until)).events).toEqual([
      { type: 'LeaseExtended', triggerId, until },
    ]);
    expect(leased().when(extend(NOW))).toEqual({
      events: [],
      verdict: { type: 'LeaseRenewed', until: LEASE_END, cancelRequested: false },
    });
  });

  it('tells of a cancel', () => {
    expect(leased(cancelRequested).when(extend(NOW)).verdict.cancelRequested).toBe(true);
  });
});

it.each([
  ['a worker is known to have had it', { lease: 1, leasedAt: NOW }, 'TriggerRetried'],
  ['only an earlier lease was witnessed', { lease: 0, leasedAt: NOW }, 'LeaseReleased'],
  ['nobody saw it reach a worker', undefined, 'LeaseReleased'],
])('ends a lease that runs out by whether %s', (_, lapse, type) => {
  const expire = { type: 'ExpireLease', key: triggerId, lapse };
  expect(leased().when(expire, { now: LEASE_END - 1 }).events).toEqual([]);
  expect(leased().when(expire, { now: LEASE_END }).events).toMatchObject([{ type }]);
});
