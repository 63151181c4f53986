import { checkAudit, compareRebuilt } from './audit-checker';

const success = { triggerId: 'trg_a', attempt: 1, succeeded: true };
const story = (changes = {}) => ({
  serial: 0,
  fireAt: 0,
  acknowledged: true,
  sightings: [success],
  ...changes,
});
const listed = (changes = {}) => ({
  triggerId: 'trg_a',
  status: 'delivered',
  attempts: 1,
  fireAt: '1970-01-01T00:00:00.000Z',
  callbackUrl: 'http://receiver.example/0',
  ...changes,
});
const kindsFound = (one, triggers, counts = {}, isHistoryKept = true) =>
  checkAudit([one], { listed: triggers, counts }, isHistoryKept).map(({ kind }) => kind);

describe('the check of history', () => {
  it('accepts what the receiver saw', () => {
    expect(kindsFound(story(), [listed()], { delivered: 1, failed: 0 })).toEqual([]);
  });

  it.each([
    ['a delivery that never came', story({ sightings: [] }), [listed()]],
    ['a delivery that it has as pending', story(), [listed({ status: 'pending' })]],
    ['a delivery that it has as failed', story(), [listed({ status: 'failed' })]],
    ['a cancel that nobody sent', story(), [listed({ status: 'cancelled' })]],
    ['an attempt that is counted twice', story(), [listed({ attempts: 2 })]],
    ['another id', story(), [listed({ triggerId: 'trg_b' })]],
    ['another time', story({ fireAt: 1 }), [listed()]],
    ['a trigger that is listed twice', story(), [listed(), listed()]],
  ])('finds %s', (_name, one, triggers) => {
    expect(kindsFound(one, triggers)).toEqual(['history disagrees']);
  });

  it('finds a count that the list does not bear out', () => {
    expect(kindsFound(story(), [listed()], { delivered: 2 })).toEqual(['history disagrees']);
  });

  it('misses an ended trigger only if history is kept, and a pending one always', () => {
    expect(kindsFound(story(), [])).toEqual(['missing from history']);
    expect(kindsFound(story(), [], {}, false)).toEqual([]);
    expect(kindsFound(story({ status: 'pending' }), [], {}, false)).toEqual([
      'missing from history',
    ]);
  });

  it('names the answers that a rebuild changed, lost or added', () => {
    const view = (answers) => ({ answers: new Map(Object.entries(answers)) });

    expect(
      compareRebuilt(view({ a: '1', b: '1', c: '1' }), view({ a: '1', b: '2', d: '1' })),
    ).toEqual([{ kind: 'rebuilt history differs', count: 3, examples: ['b', 'c', 'd'] }]);
  });
});
