import {
  aResult,
  fired,
  given,
  HOUR_MS,
  NOW,
  registered,
  retried,
  subject,
  triggerId,
} from '../testing';

const expired = { type: 'TriggerExpired', ...subject, failure: null };
const expiring = registered({ expiresAt: NOW + 3000 });
const at = (ms) => ({ now: NOW + ms });

describe('an expiry', () => {
  const [fire, expire] = ['FireTrigger', 'ExpireTrigger'].map((type) => ({ type, key: triggerId }));

  it('ends the time in which a dispatcher may start the attempt', () => {
    expect(given(expiring).when(fire, at(3000)).events).toEqual([
      { ...fired(), lease: { number: 1, until: NOW + 3000 + 15_000 } },
    ]);
  });

  it.each([fire, expire])('once past, turns $type into the end of the trigger', (command) => {
    expect(given(expiring).when(command, at(3001)).events).toEqual([expired]);
  });

  it('leaves alone a trigger that is in time, in flight, or has none', () => {
    expect(given(expiring).when(expire, at(3000)).events).toEqual([]);
    expect(given(expiring, fired()).when(expire, at(3001)).events).toEqual([]);
    expect(given(registered()).when(expire, at(1e9)).events).toEqual([]);
  });

  it('takes the place of a retry that would come too late', () => {
    const report = {
      type: 'RecordAttempt',
      triggerId,
      lease: 1,
      result: aResult(500),
      retryAfterMs: null,
    };
    const event = { ...expired, failure: aResult(500) };
    expect(given(expiring, fired()).when(report).events).toEqual([event]);
    expect(given(expiring, fired(), event).rows.get(triggerId)).toMatchObject({
      status: 'expired',
      attempts: 1,
    });
  });
});

it('abandons only a trigger that has been due for 24 hours, and keeps its failures', () => {
  const abandon = { type: 'AbandonTrigger', key: triggerId };
  const state = given(registered(), fired(), retried(NOW + HOUR_MS));
  expect(state.when(abandon, at(25 * HOUR_MS - 1)).events).toEqual([]);
  expect(state.when(abandon, at(25 * HOUR_MS)).events).toMatchObject([
    {
      type: 'TriggerDeadLettered',
      attempts: 1,
      failures: [{ statusCode: 500 }, { statusCode: null }],
    },
  ]);
});
