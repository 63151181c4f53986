import fc from 'fast-check';
import { MAX_DELAY_SECONDS } from './limits';
import { formatInstant, parseInstant, secondsToMs } from './time';

const RUNS = { seed: 20270101, numRuns: 5000 };

describe('parseInstant', () => {
  it.each([
    '2027-01-01T08:00:00Z',
    '2027-01-01t08:00:00z',
    '2027-01-01T13:30:00+05:30',
    '2027-01-01T08:00Z',
    '2027-01-01T09:00+01:00[Europe/Paris]',
    '2027-01-01T08:00Z[UTC]',
    '2027-01-01 08:00:00.000000+00:00',
    '2027-01-01 09:00:00+01',
    '2027-01-01 03:00:00 -0500',
    '2027-01-01 08:00:00 UTC',
    '2027-01-01 08:19:32+00:19:32',
    '2026-12-31T23:00:00-09:00',
    '2027-01-01T07:59:59.999000001Z',
  ])('reads %s', (text) => {
    expect(parseInstant(text)).toBe(Date.UTC(2027, 0, 1, 8));
  });

  it.each([
    ['2027-01-01T13:30:00', 'no_offset'],
    ['2027-01-01T13:30[Europe/Paris]', 'no_offset'],
    ['2027-02-29T00:00:00Z', 'impossible'],
    ['2027-04-31T00:00:00Z', 'impossible'],
    ['2027-13-01T00:00:00Z', 'impossible'],
    ['2027-01-00T00:00:00Z', 'impossible'],
    ['2027-01-01T24:00:00Z', 'impossible'],
    ['2027-01-01T08:00:60Z', 'impossible'],
    ['2027-01-01T07:59:60Z', 'impossible'],
    ['2016-12-31T23:59:60+01:00', 'impossible'],
    ['2027-01-01T08:00:00+24:00', 'impossible'],
    ['2027-01-01', 'not_a_time'],
    ['01/02/2027 08:00Z', 'not_a_time'],
    ['1798790400', 'not_a_time'],
  ])('refuses %s', (text, fault) => {
    expect(parseInstant(text)).toBe(fault);
  });

  it('reads any instant at any offset, rounding up what is finer than a millisecond', () => {
    const instants = fc.integer({ min: Date.parse('0001-01-02'), max: Date.parse('9999-12-30') });
    const offsets = fc.integer({ min: -1439, max: 1439 });
    const nanoseconds = fc.oneof(fc.constant(0), fc.nat(999_999));
    fc.assert(
      fc.property(instants, offsets, nanoseconds, (instant, offsetMinutes, extra) => {
        const local = formatInstant(instant + offsetMinutes * 60_000).slice(0, -1);
        const offset = formatInstant(Math.abs(offsetMinutes) * 60_000).slice(11, 16);
        const text = `${local}${String(extra).padStart(6, '0')}${offsetMinutes < 0 ? '-' : '+'}${offset}`;
        expect(parseInstant(text)).toBe(instant + Math.sign(extra));
      }),
      RUNS,
    );
  });
});

describe('secondsToMs', () => {
  it.each([
    [-0, 0],
    [1e-9, 1],
    [0.1 + 0.2, 300],
    [1.1, 1100],
    [2.007, 2007],
    [1.0001, 1001],
    [2_147_483.648, 2 ** 31],
    [4_294_967.296, 2 ** 32],
  ])('makes %d s %d ms', (seconds, ms) => {
    expect(secondsToMs(seconds)).toBe(ms);
  });

  it('keeps whole milliseconds, and rounds up even one microsecond', () => {
    const wholes = fc.integer({ min: 0, max: MAX_DELAY_SECONDS * 1000 });
    fc.assert(
      fc.property(wholes, fc.integer({ min: 1, max: 999 }), (ms, microseconds) => {
        expect(secondsToMs(ms / 1000)).toBe(ms);
        expect(secondsToMs((ms * 1000 + microseconds) / 1e6)).toBe(ms + 1);
      }),
      RUNS,
    );
  });
});

it.each(['2016-12-31T23:59:60Z', '2017-01-01T05:29:60+05:30'])(
  'takes the leap second %s for the start of the next day',
  (text) => {
    expect(parseInstant(text)).toBe(Date.UTC(2017, 0, 1));
  },
);
