import { DEFAULT_CALLER_SETTINGS } from '@tocsin/domain';
import { Breaker } from './breaker';

const settings = DEFAULT_CALLER_SETTINGS.breaker;

/** Each batch is a time, a number of successes, and then a number of failures. */
function after(...batches) {
  const breaker = new Breaker();
  for (const [now, successes, failures] of batches) {
    for (let count = 0; count < successes + failures; count++) {
      breaker.record('any', count >= successes, settings, now);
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

it('is closed only by its probe, and then judges afresh', () => {
  const breaker = after([0, 0, 20]);
  breaker.starting('probe', 60_000);
  breaker.record('straggler', false, settings, 60_001);
  expect(breaker.allowance(60_002)).toBe(0);
  breaker.record('probe', false, settings, 60_003);
  breaker.record('next', true, settings, 60_004);
  expect(breaker.allowance(60_005)).toBe(Infinity);
});
