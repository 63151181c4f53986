import { INCIDENT_KINDS, NOTICE_QUEUE, reportOf } from '..';
import { apply, given, NOW } from '../testing';

const settings = {
  url: 'https://shop.example/notices',
  credential: null,
  topic: null,
  on: INCIDENT_KINDS,
  since: 0,
};
const incident = (error = 'the receiver answered 500', kind = 'deadLettered') => ({
  kind,
  triggerId: 'trg_a',
  destination: 'https://shop.example',
  error,
});
const mark = (offset, partition = 0, at = NOW) => ({ partition, offset, at });
const adding = (incidents, from = null) => ({
  type: 'AddToNotice',
  caller: 'shop',
  settings,
  reports: [reportOf(incidents, settings, NOW, from)],
});

const triggersIn = ({ rows }) => [...rows.values()].filter(({ type }) => type === 'Trigger');
const noticesIn = (state) =>
  triggersIn(state).map(({ registration }) => JSON.parse(registration.delivery.payload));
const countsIn = (state) => noticesIn(state).map(({ counts }) => counts.deadLettered);
const doAt = (state, now, command) => apply(state.rows, state.when(command, { now }).events, now);

it('gathers incidents into one trigger, with an example of each way to fail', () => {
  const state = given().after(
    adding([incident(), incident()]),
    adding([incident('other'), incident(null, 'expired')]),
  );
  expect(triggersIn(state)).toMatchObject([
    { statusAt: NOW + 5000, registration: { queue: NOTICE_QUEUE } },
  ]);
  const at = new Date(NOW).toISOString();
  expect(noticesIn(state)).toEqual([
    {
      ...{ type: 'Notice', caller: 'shop', from: at, to: at },
      counts: { deadLettered: 3, expired: 1, rejected: 0, breakerOpened: 0 },
      examples: [incident(), incident('other'), incident(null, 'expired')],
    },
  ]);
});

it('keeps ten examples', () => {
  const many = Array.from({ length: 30 }, (_, index) => incident(String(index)));
  expect(noticesIn(given().after(adding(many)))[0].examples).toEqual(many.slice(0, 10));
});

it.each([
  ['the same frame', mark(5), 1],
  ['an earlier frame', mark(4), 1],
  ['a later frame', mark(6), 2],
  ['a frame of another partition', mark(5, 1), 2],
  ['a frame of a journal that was made again', mark(0, 0, NOW + 1), 2],
])('takes a second report of %s, %j, to make %i', (_, next, count) => {
  expect(
    countsIn(given().after(adding([incident()], mark(5)), adding([incident()], next))),
  ).toEqual([count]);
});

it('makes about a dozen notices of an hour of incidents, which add up, and is prompt again after a calm', () => {
  const state = given();
  for (let now = NOW; now < NOW + 3_600_000; now += 1000) {
    doAt(state, now, { type: 'FireTrigger', key: triggersIn(state).at(-1)?.triggerId ?? '' });
    doAt(state, now, adding([incident()]));
  }
  const counts = countsIn(state);
  expect(counts.slice(0, 4)).toEqual([5, 10, 20, 40]);
  expect(counts).toHaveLength(12);
  expect(counts.reduce((sum, each) => sum + each)).toBe(3600);

  const later = NOW + 7_200_000;
  doAt(state, later, { type: 'FireTrigger', key: triggersIn(state).at(-1).triggerId });
  doAt(state, later, adding([incident()]));
  expect(triggersIn(state).at(-1).statusAt).toBe(later + 5000);
});

it('reports nothing of a kind that is not asked for, or from before the asking', () => {
  expect(reportOf([incident()], { ...settings, on: ['expired'] }, NOW)).toBeUndefined();
  expect(reportOf([incident()], { ...settings, since: NOW + 1 }, NOW)).toBeUndefined();
});
