import { durationText, relativeText } from './time';

it.each([
  [0, '0 ms'],
  [999.4, '999 ms'],
  [999.6, '1 s'],
  [1234, '1.23 s'],
  [59_990, '1 min'],
  [61_000, '1 min 1 s'],
  [3_599_700, '1 h'],
  [90_000_000, '1 d 1 h'],
])('writes %d ms as %s', (ms, text) => {
  expect(durationText(ms)).toBe(text);
});

it.each([
  [400, 'now'],
  [-5200, '5 s ago'],
  [725_000, 'in 12 min'],
])('writes %d ms from now as %s', (ms, text) => {
  expect(relativeText(ms, 0)).toBe(text);
});
