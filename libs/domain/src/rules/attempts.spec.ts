import { MAX_FAILURES_KEPT } from '../rows';
import {
  aRegistration,
  aResult,
  cancelled,
  cancelRequested,
  deadLettered,
  delivered,
  fired,
  given,
  LEASE_END,
  NOW,
  registered,
  released,
  retried,
  triggerId,
} from '../testing';

const nothing = { events: [] };
const report = (statusCode, lease = 1, retryAfterMs = null) => ({
  type: 'RecordAttempt',
  triggerId,
  lease,
  result: aResult(statusCode),
  retryAfterMs,
});

describe('firing', () => {
  const fire = { type: 'FireTrigger', key: triggerId };

  it.each([
    ['a first attempt', [registered()], 50],
    ['a precise one', [registered({ precise: true })], 200],
    ['a retry', [registered({ fireAt: NOW - 9000, precise: true }), fired(), retried()], 0],
  ])('issues %s its lead ahead of time, and not a millisecond sooner', (_, events, leadMs) => {
    expect(given(...events).when(fire, { now: NOW - leadMs - 1 })).toEqual(nothing);
    expect(given(...events).when(fire, { now: NOW - leadMs }).events).toMatchObject([
      { type: 'TriggerFired', dueAt: NOW },
    ]);
  });

  it('issues an attempt with all that is needed to make it', () => {
    expect(given(registered()).when(fire)).toEqual({ events: [fired()] });
  });

  it('waits for a retry, which is the next attempt', () => {
    expect(given(registered(), fired(), retried(NOW + 1)).when(fire)).toEqual(nothing);
    expect(given(registered(), fired(), retried()).when(fire)).toEqual({ events: [fired(2, 2)] });
  });

  it('issues the same attempt under a new lease after a release', () => {
    expect(given(registered(), fired(), released()).when(fire)).toEqual({ events: [fired(2, 1)] });
  });

  it.each([
    ['in flight', [registered(), fired()]],
    ['cancelled', [registered(), cancelled]],
    ['delivered', [registered(), fired(), delivered]],
    ['dead-lettered', [registered(), fired(), deadLettered]],
    ['forgotten', []],
  ])('leaves a trigger that is %s', (_, history) => {
    expect(given(...history).when(fire, { now: NOW * 2 })).toEqual(nothing);
  });
});

describe('a success', () => {
  it.each([
    ['under the open lease', [fired()]],
    ['after its lease ran out', [fired(), released()]],
    ['while a later lease is open', [fired(), released(), fired(2, 1)]],
    ['despite a cancel that came too late', [fired(), cancelRequested]],
  ])('delivers the trigger %s', (_, history) => {
    expect(given(registered(), ...history).when(report(200))).toEqual({ events: [delivered] });
  });

  it.each([cancelled, delivered, deadLettered])('changes nothing after $type', (end) => {
    expect(given(registered(), fired(), end).when(report(200))).toEqual(nothing);
  });
});

describe('a failure', () => {
  it.each([
    [1, [fired()], 10_000],
    [2, [fired(), retried(), fired(2)], 30_000],
    [3, [fired(), retried(), fired(2), retried(), fired(3)], 30_000],
  ])(
    'of attempt %d is retried after its wait, the last one repeating',
    (lease, history, waitMs) => {
      expect(given(registered(), ...history).when(report(500, lease))).toEqual({
        events: [retried(NOW + waitMs)],
      });
    },
  );

  describe('with jitter', () => {
    const state = given(
      registered({ retry: { maxAttempts: 2, backoffMs: [10_000], jitter: 0.25 } }),
      fired(),
    );
    const waitMs = (fraction, retryAfterMs = null) =>
      state.when(report(429, 1, retryAfterMs), { random: () => fraction }).events[0].nextAttemptAt -
      NOW;

    it('waits up to that share less or more', () => {
      expect([waitMs(0), waitMs(0.5), waitMs(0.99999)]).toEqual([7500, 10_000, 12_500]);
    });

    it('takes Retry-After as a floor only', () => {
      expect([waitMs(0, 120_000), waitMs(0, 8000), waitMs(0.5, 1000)]).toEqual([
        120_000, 8000, 10_000,
      ]);
    });
  });

  it('of the last attempt dead-letters the trigger, with its latest failures', () => {
    const retry = { maxAttempts: 30, backoffMs: [1], jitter: 0 };
    const earlier = Array.from({ length: 29 }, () => retried());
    const failures = [...Array(MAX_FAILURES_KEPT - 1).fill(aResult(500)), aResult(503)];
    expect(given(registered({ retry }), ...earlier, fired(30)).when(report(503, 30))).toEqual({
      events: [{ ...deadLettered, registration: aRegistration({ retry }), attempts: 30, failures }],
    });
  });

  it('with 410 dead-letters at once', () => {
    expect(given(registered(), fired()).when(report(410))).toEqual({ events: [deadLettered] });
  });

  it('completes a cancel that was waiting for it', () => {
    expect(given(registered(), fired(), cancelRequested).when(report(500))).toEqual({
      events: [{ ...cancelled, failure: aResult(500) }],
    });
  });

  it('counts only under the open lease', () => {
    expect(given(registered(), fired(), released()).when(report(410))).toEqual(nothing);
    expect(given(registered(), fired(), released(), fired(2, 1)).when(report(410))).toEqual(
      nothing,
    );
  });
});

describe('a hand-back', () => {
  const handBack = (lease) => ({ type: 'HandBack', triggerId, lease, reason: 'no socket' });

  it.each([
    [0, 100],
    [3, 800],
    [2000, 30_000],
  ])('after %d others in a row refires in %d ms', (others, waitMs) => {
    const history = Array.from({ length: others }, () => released());
    expect(given(registered(), ...history, fired(9, 1)).when(handBack(9))).toEqual({
      events: [released('no socket', NOW + waitMs)],
    });
  });

  it('spends no attempt, and its backoff starts again after a real one', () => {
    const state = given(registered(), fired(), released(), fired(2, 1), retried(), fired(3, 2));
    expect(state.rows.get(triggerId).attempts).toBe(1);
    expect(state.when(handBack(3))).toEqual({ events: [released('no socket', NOW + 100)] });
  });

  it('counts only under the open lease', () => {
    expect(given(registered(), fired(2, 1)).when(handBack(1))).toEqual(nothing);
  });

  it('completes a cancel that was waiting for it', () => {
    expect(given(registered(), fired(), cancelRequested).when(handBack(1))).toEqual({
      events: [cancelled],
    });
  });
});

describe('a lease', () => {
  const expire = { type: 'ExpireLease', key: triggerId };

  it('expires once it has run out, and the trigger is due at once', () => {
    const state = given(registered(), fired());
    expect(state.when(expire, { now: LEASE_END - 1 })).toEqual(nothing);
    expect(state.when(expire, { now: LEASE_END })).toEqual({
      events: [released('the lease ran out with no result', LEASE_END)],
    });
  });

  it('that has had its result does not expire', () => {
    expect(given(registered(), fired(), retried()).when(expire, { now: LEASE_END })).toEqual(
      nothing,
    );
  });
});
