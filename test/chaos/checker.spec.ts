import { check } from './checker';

const sighting = (changes = {}) => ({
  triggerId: 'trg_a',
  attempt: 1,
  at: 100,
  isIntact: true,
  succeeded: true,
  ...changes,
});
const failure = (attempt) => sighting({ attempt, succeeded: false });

const story = (changes = {}) => ({
  serial: 0,
  maxAttempts: 2,
  failures: 0,
  fireAt: 100,
  acknowledged: true,
  triggerIds: ['trg_a'],
  sightings: [sighting()],
  ...changes,
});

const verdictOn = (changes) =>
  check({ stories: [], incidents: [], hadFaults: true, endedAt: 1000, ...changes });

describe('the checker', () => {
  it.each([
    ['a delivery at the very time', {}],
    ['a retry after a failure', { sightings: [failure(1), sighting({ attempt: 2 })] }],
    ['a call that was never acknowledged', { acknowledged: false, triggerIds: [], sightings: [] }],
    ['an unacknowledged call that took effect', { acknowledged: false, triggerIds: [] }],
    ['a 202 whose id became an alias', { undecidedId: 'trg_b' }],
    ['a cancel between attempts', { sightings: [failure(1)], cancelledAt: 101 }],
    ['a cancel whose verdict was lost', { sightings: [], cancelSentAt: 9, journaledCancel: true }],
    ['a trigger that reads as cancelled', { sightings: [], status: 'cancelled' }],
    ['a trigger that reads as rejected', { sightings: [], status: 'rejected' }],
    ['a trigger that is not due yet', { sightings: [], status: 'pending', fireAt: 1001 }],
    ['an earned dead letter', { sightings: [failure(1), failure(2)], deadLettered: true }],
  ])('accepts %s', (_name, changes) => {
    expect(verdictOn({ stories: [story(changes)], hadFaults: false })).toEqual({
      violations: [],
      duplicates: 0,
    });
  });

  it.each([
    ['lost', 'nothing came', { sightings: [] }],
    ['lost', 'a 202 came to nothing', { sightings: [], triggerIds: [], undecidedId: 'trg_a' }],
    ['lost', 'its cancel came to nothing', { sightings: [], cancelSentAt: 9 }],
    ['lost', 'nobody asked for its cancel', { sightings: [], journaledCancel: true }],
    ['lost', 'it is overdue', { sightings: [], status: 'pending' }],
    ['lost', 'only Tocsin says delivered', { sightings: [], status: 'delivered' }],
    ['lost', 'the retry never came', { sightings: [failure(1)] }],
    ['lost', 'a distant one is gone', { sightings: [], fireAt: 1001, status: 'HTTP 404' }],
    ['lost', 'the dlq lacks it', { sightings: [failure(1), failure(2)], status: 'failed' }],
    ['early', 'it is a millisecond short', { sightings: [sighting({ at: 99 })] }],
    ['sent after cancel', 'it came after the 200', { cancelledAt: 99 }],
    ['two triggers for one key', 'two ids were answered', { triggerIds: ['trg_a', 'trg_b'] }],
    ['two triggers for one key', 'another id came', { sightings: [sighting({ triggerId: 'b' })] }],
    ['changed payload', 'a byte differs', { sightings: [sighting({ isIntact: false })] }],
    ['dead-lettered by our outage', 'it was never tried', { sightings: [], deadLettered: true }],
    ['dead-lettered by our outage', 'the receiver accepted it', { deadLettered: true }],
    [
      'dead-lettered by our outage',
      'an attempt was skipped',
      { sightings: [failure(2), failure(2)], deadLettered: true },
    ],
  ])('finds "%s" when %s', (kind, _when, changes) => {
    expect(verdictOn({ stories: [story(), story(changes)] }).violations).toEqual([
      { kind, count: 1, examples: ['trg_a'] },
    ]);
  });

  it.each([
    ['a repeated attempt', [failure(1), failure(1), sighting({ attempt: 2 })]],
    ['an attempt after a success', [sighting(), sighting({ attempt: 2 })]],
  ])('counts %s as a duplicate, which needs a fault', (_name, sightings) => {
    const stories = [story({ sightings })];

    expect(verdictOn({ stories })).toEqual({ violations: [], duplicates: 1 });
    expect(verdictOn({ stories, hadFaults: false }).violations).toEqual([
      { kind: 'duplicate without a fault', count: 1, examples: ['trg_a'] },
    ]);
  });

  it.each([
    ['exited', 'exited by itself'],
    ['alarm', 'alarm'],
  ])('reports an incident of kind %s', (incident, kind) => {
    const incidents = [{ kind: incident, process: 'worker', detail: 'why' }];

    expect(verdictOn({ incidents }).violations).toEqual([
      { kind, count: 1, examples: ['worker: why'] },
    ]);
  });

  it('counts every culprit and names a few', () => {
    const [lost] = verdictOn({ stories: Array(9).fill(story({ sightings: [] })) }).violations;

    expect(lost).toEqual({ kind: 'lost', count: 9, examples: Array(5).fill('trg_a') });
  });
});
