import { DEFAULT_CALLER_SETTINGS } from '@tocsin/domain';
import { Breaker } from './breaker';

const settings = DEFAULT_CALLER_SETTINGS.breaker;
const [FINE, FAILED] = [false, true].map((hasFailed) => ({ hasFailed, holdMs: 0 }));

/** Each batch is a time, a number of successes, and then a number of failures. */
function after(...batches) {
  const breaker = new Breaker();
  for (const [now, successes, failures] of batches) {
    for (let count = 0; count < successes + failures; count++) {
      breaker.record('any', count >= successes ? FAILED : FINE, settings, now);
    }
  }
  return breaker;
}

it.each([
  ['too few attempts', [[0, 0, 19]], false],
  ['just enough', [[0, 0, 20]], true],
  ['exactly half', [[0, 50, 50]], false],
  ['over half', [[0, 50, 51]], true],
  [
    'successes within the window',
    [
      [0, 100, 0],
      [29_000, 0, 50],
    ],
    false,
  ],
  [
    'successes before the window',
    [
      [0, 100, 0],
      [30_000, 0, 50],
    ],
    true,
  ],
  [
    'failures before the window',
    [
      [0, 0, 19],
      [30_000, 0, 19],
    ],
    false,
  ],
])('%s', (_, batches, isOpen) => {
  expect(after(...batches).openSince !== undefined).toBe(isOpen);
});

/** Fails each probe as soon as it is due, and returns the end and the wait of each. */
function failProbes(breaker, count, ends = ['newest', 'oldest']) {
  const probes = [];
  for (let now = 0, last = 0; probes.length < count; now += 10) {
    const end = breaker.endsToProbe(now).find((each) => ends.includes(each));
    if (!end) continue;
    breaker.startProbe({ end, entry: { key: 'probe', at: now } }, now);
    breaker.record('probe', FAILED, settings, now);
    probes.push([end, now - last]);
    last = now;
  }
  return probes;
}

it('is closed only by its probe, and then judges afresh', () => {
  const breaker = after([0, 0, 20]);
  breaker.startProbe({ end: 'oldest', entry: { key: 'probe' } }, 60_000);
  breaker.record('straggler', FINE, settings, 60_001);
  expect([breaker.openSince, breaker.endsToProbe(60_002)]).toEqual([0, []]);
  breaker.record('probe', FINE, settings, 60_003);
  breaker.record('next', FAILED, settings, 60_004);
  expect(breaker.openSince).toBeUndefined();
});

it('probes a destination that is down soon, from each end in turn, and backs off to openSeconds', () => {
  const waitsMs = [500, 1000, 2000, 4000, 8000, 16_000, 32_000, 60_000, 60_000];
  expect(failProbes(after([0, 0, 20]), 18)).toEqual(
    waitsMs.flatMap((waitMs) => [
      ['newest', waitMs],
      ['oldest', waitMs],
    ]),
  );
});

it('has the shortest wait left for a new trigger, however many old ones have failed', () => {
  const breaker = after([0, 0, 20]);
  failProbes(breaker, 10, ['oldest']);
  expect(breaker.probes.dueAt('oldest') - breaker.probes.dueAt('newest')).toBe(59_510);
});

it('probes at once where successes come between the failures, until too many fail in a row', () => {
  const breaker = after(...Array(10).fill([0, 1, 6]));
  const waitsMs = failProbes(breaker, 60).map(([, waitMs]) => waitMs);
  expect(waitsMs.findIndex((waitMs) => waitMs > 10)).toBe(36);
});

it.each([
  [5000, 5000],
  [3_600_000, 60_000],
])('opens when asked for a pause of %d ms, and probes after %d', (holdMs, waitMs) => {
  const breaker = after([0, 100, 0]);
  breaker.record('any', { hasFailed: true, holdMs }, settings, 0);
  expect(failProbes(breaker, 1)).toEqual([['newest', waitMs]]);
});

it('takes as newer than a failed probe only a trigger that fell due later', () => {
  const breaker = after([0, 0, 20]);
  breaker.startProbe({ end: 'newest', entry: { key: 'a', at: 100 } }, 500);
  breaker.record('a', FAILED, settings, 500);
  expect([100, 101].map((at) => breaker.probes.isNew({ key: 'b', at }))).toEqual([false, true]);
});
