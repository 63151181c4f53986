import { duration } from './arguments';
import { instantOf } from './times';

const paris = { timezone: 'Europe/Paris' };

describe('a time', () => {
  it.each([
    ['2027-02-01T08:00Z', {}],
    ['2027-02-01 13:30:00+05:30', paris],
    ['2027-02-01T09:00+01:00[Europe/Paris]', {}],
    ['2027-02-01 09:00', paris],
    [' 2027/2/1 9:00:00 ', paris],
    ['01.02.2027 09:00', paris],
    ['1/2/2027 9:00', { ...paris, dateOrder: 'dmy' }],
    ['2/1/2027, 9:00\u202fAM', { ...paris, dateOrder: 'mdy' }],
    ['2/1/2027 12:00 am', { timezone: 'america/los_angeles', dateOrder: 'mdy' }],
    ['2027-02-01 5:00 PM', { timezone: 'Asia/Tokyo' }],
    ['1 Feb 2027 09:00', paris],
    ['01-FEB-2027 09:00:00', { ...paris, dateOrder: 'mdy' }],
    ['Monday, February 1st, 2027 at 9am', paris],
    ['Feb. 1, 2027, 9:00:00 AM', paris],
    ['Mon, 01 Feb 2027 08:00:00 GMT', {}],
    ['Mon Feb 01 2027 09:00:00 GMT+0100 (Central European Standard Time)', {}],
    ['Mon Feb  1 08:00:00 UTC 2027', {}],
    ['2027-02-01 03:00:00 -0500 EST', {}],
    ['20270201T080000Z', {}],
  ])('%j is read', (text, options) => {
    expect(instantOf(text, options)).toBe('2027-02-01T08:00:00.000Z');
  });

  it.each([
    ['2027-02-01 09:00', {}, 'has no offset'],
    ['1/2/2027 9:00', paris, '--date-order'],
    ['1/2/27 9:00', paris, 'four digits'],
    ['2027-02-30 09:00', paris, 'does not exist'],
    ['2027-02-01 13:00 PM', paris, 'no such hour'],
    ['2027-02-01', paris, 'not a date and time'],
    ['1801468800', paris, 'is a number'],
    ['46391.375', paris, 'is a number'],
    ['2027-02-01 09:00 EST', paris, 'Write the offset'],
    ['Tue, 1 Feb 2027 09:00', paris, 'weekday'],
    ['1 Feb 27 09:00', paris, 'four digits'],
    ['30 Feb 2027 09:00', paris, 'does not exist'],
    ['1 Fev 2027 09:00', paris, 'not a date and time'],
    ['2027-03-28 02:30', paris, 'is skipped'],
    ['2027-10-31 02:30', paris, '2027-10-31T00:30:00.000Z or 2027-10-31T01:30:00.000Z'],
  ])('%j is not guessed at', (text, options, reason) => {
    expect(() => instantOf(text, options)).toThrow(reason);
  });
});

describe('a duration', () => {
  it.each(Object.entries({ '0': 0, '250ms': 0.25, '10m': 600, '1h30m': 5400, '1.5 Hours': 5400 }))(
    '%s is %d s',
    (text, seconds) => {
      expect(duration(text)).toBe(seconds);
    },
  );

  it.each(['', '10', '1M', '1 month', '-5s', '1h30', '1,5h'])('%j is refused', (text) => {
    expect(() => duration(text)).toThrow('Expected a duration');
  });
});
