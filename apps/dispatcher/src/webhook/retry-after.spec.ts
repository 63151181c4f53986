import { retryAfterMs } from './retry-after';

const NOW = Date.UTC(2027, 0, 1, 8);

describe('Retry-After', () => {
  it.each([
    ['120', 120_000],
    [' 0 ', 0],
    ['1.5', 1500],
    ['9'.repeat(400), 86_400_000],
    ['Fri, 01 Jan 2027 08:02:00 GMT', 120_000],
    ['Friday, 01-Jan-27 08:02:00 GMT', 120_000],
    ['Fri Jan  1 08:02:00 2027', 120_000],
    ['Sunday, 06-Nov-94 08:49:37 GMT', 0],
    ['Sat, 01 Jan 2028 08:00:00 GMT', 86_400_000],
  ])('reads %j', (header, waitMs) => {
    expect(retryAfterMs(header, NOW)).toBe(waitMs);
  });

  it.each([
    undefined,
    '',
    'soon',
    '-1',
    '1e3',
    'in 5',
    'Wed, 31 Feb 2027 08:00:00 GMT',
    'Fri, 01 Foo 2027 08:00:00 GMT',
    'Fri, 01 Jan 2027 25:00:00 GMT',
  ])('ignores %j', (header) => {
    expect(retryAfterMs(header, NOW)).toBeNull();
  });
});
