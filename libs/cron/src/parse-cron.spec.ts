import { CronDate } from 'croner';
import fc from 'fast-check';
import { MAX_CRON_LENGTH, nextRun, parseCron } from '.';

function runsOf(cron, zone = 'UTC') {
  const { expression, timezone } = parseCron(cron, zone);
  let last = Date.parse('2026-01-01T00:00Z');
  return Array.from({ length: 12 }, () => (last = nextRun(expression, timezone, last)));
}

const upTo = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index).join();

describe('an expression', () => {
  it.each([
    [' 0\t7  * *\u00a0mon-Fri\r\n', '0 7 * * MON-FRI'],
    ['@DAILY ', '@daily'],
  ])('%j is tidied to %s', (written, expression) => {
    expect(parseCron(written, 'UTC')).toEqual({ ok: true, expression, timezone: 'UTC' });
  });

  it.each([
    ['@yearly', '0 0 1 1 *'],
    ['@annually', '0 0 1 1 *'],
    ['@monthly', '0 0 1 * *'],
    ['@weekly', '0 0 * * 0'],
    ['@midnight', '0 0 0 * * *'],
    ['05 007 * * 7', '5 7 * * 0'],
    ['0 0 ? jan,July-aug wednesday', '0 0 * 1,7,8 3'],
    ['0 0 15 * ?', '0 0 15 * *'],
    ['0 0 * * sat-sun', '0 0 * * 0,6'],
    ['0 0 * * 5-0', '0 0 * * 0,5,6'],
    ['0 0 * * 7-2', '0 0 * * 0,1,2'],
    ['0 0 * * sun-sun', '0 0 * * 0'],
    ['0 0 * * mon/2', '0 0 * * 1,3,5'],
    ['5/20 * * * *', '5,25,45 * * * *'],
    ['*/60 */24 * * *', '0 0 * * *'],
    ['0 0 * * fril', '0 0 * * 5#L'],
    ['0 22-2/2 * * *', '0 0,2,22 * * *'],
    ['0 0 * * FRI-MON', '0 0 * * 0,1,5,6'],
    ['0 0 L-2 4 *', '0 0 28 4 *'],
    ['0 0 l 4 *', '0 0 30 4 *'],
    [
      [upTo(0, 59), upTo(0, 59), upTo(0, 23), upTo(1, 31), upTo(1, 12), upTo(0, 7)].join(' '),
      '* * * * * *',
    ],
  ])('%s means %s', (written, plain) => {
    expect(parseCron(written, 'UTC').ok).toBe(true);
    expect(runsOf(written)).toEqual(runsOf(plain));
  });

  it.each([
    ['60 * * * * *', '"60" in its second field. Its values go from 0 to 59.'],
    ['60 * * * *', '"60" in its minute field'],
    ['0 24 * * *', '"24" in its hour field'],
    ['0 0 0 * *', '"0" in its day-of-month field'],
    ['0 0 * 1,13 *', '"13" in its month field'],
    ['0 0 * * 8', '"8" in its day-of-week field. Its values go from 0 to 7.'],
    ['0 0 * MON *', '"MON" in its month field'],
    ['0 0 * * MONKEY', '"MONKEY" in its day-of-week field'],
    ['1,,2 * * * *', 'an empty item in its minute field'],
    ['-1 * * * *', '"-1" in its minute field'],
    ['1.5 * * * *', '"1.5" in its minute field'],
    ['*/0 * * * *', 'A step is 1 to 60'],
    ['*/90 * * * *', 'use everySeconds'],
    ['0 0 * * 1#6', 'After # comes 1 to 5'],
    ['0 0 * * 1-5#2', '"1-5#2" in its day-of-week field'],
    ['0 0 * * L', '"L" in its day-of-week field'],
    ['0 0 1 * +1', '"+1" in its day-of-week field'],
    ['0 0 L-31 * *', 'After L- comes at most 30'],
    ['0 0 32W * *', '"32W" in its day-of-month field'],
    ['/5 * * * *', '"/5" in its minute field'],
    ['H * * * *', '"H" in its minute field'],
    [' ', 'and has 0.'],
    ['* * * *', 'and has 4.'],
    ['0 0 0 * * * 2026', 'and has 7. That many fit the dialect quartz.'],
    ['2026-01-01T00:00:00', 'and has 1.'],
    ['@reboot', '"@reboot" is not one of @yearly'],
    [`${'1,'.repeat(MAX_CRON_LENGTH / 2)}1 * * * *`, 'at most 1000 characters'],
  ])('%s is refused', (written, cause) => {
    const detail = expect.stringContaining(cause);
    expect(parseCron(written, 'UTC')).toEqual({ ok: false, field: 'cron', detail });
  });

  it.each(['0 0 30 2 *', '0 0 31 4,6,9,11 ?', '0 0 30 2 */2', '0 0 */20 * 1#2', '0 0 */31 * 5L'])(
    '%s is found never to match, without a search',
    (written) => {
      const searches = jest.spyOn(CronDate.prototype, 'increment');
      expect(parseCron(written, 'UTC').detail).toContain(`"${written}" never matches`);
      expect(searches).not.toHaveBeenCalled();
      searches.mockRestore();
    },
  );

  it.each(['0 0 29 2 *', '0 0 * 2 1#5', '0 0 */21 2 5L', '0 0 */31,L 2 1#4', '0 0 31 2 1'])(
    '%s matches, however seldom',
    (written) => expect(parseCron(written, 'UTC').ok).toBe(true),
  );

  it('never matches if its zone always skips the hour that it names', () => {
    expect(parseCron('* 2 * 3 SUN#2', 'America/New_York').detail).toContain('skip every time');
    expect(parseCron('0 2 * 3 SUN#2', 'America/New_York').ok).toBe(true);
    expect(parseCron('* 2 * 3 SUN#2', 'Europe/Paris').ok).toBe(true);
  });

  it('of any text gets a fault or a run', () => {
    const pieces = fc.constantFrom(...'* * ? 0 1 5 7 31 99 , - / # L W + SUN FEB é'.split(' '));
    const odd = fc.array(pieces, { minLength: 1, maxLength: 4 }).map((some) => some.join(''));
    fc.assert(
      fc.property(odd, fc.nat(5), (word, position) => {
        const written = Array(6).fill('*').with(position, word).join(' ');
        const parsed = parseCron(written, 'UTC');
        return parsed.ok ? nextRun(written, 'UTC', 0) > 0 : parsed.detail.startsWith('cron ');
      }),
      { seed: 2026, numRuns: 3000 },
    );
  });
});

describe('a zone', () => {
  it.each([
    [' america/NEW_york ', 'America/New_York'],
    ['utc', 'UTC'],
    ['etc/gmt+5', 'Etc/GMT+5'],
    ['Asia/Kolkata', 'Asia/Kolkata'],
    ['Europe/Kyiv', 'Europe/Kyiv'],
    ['US/Eastern', 'US/Eastern'],
    ['CET', 'CET'],
  ])('%j is kept as %s', (written, timezone) => {
    expect(parseCron('@daily', written)).toMatchObject({ ok: true, timezone });
    expect(runsOf('@daily', written.toUpperCase())).toEqual(runsOf('@daily', timezone));
  });

  it('of Windows is refused with its IANA name', () => {
    expect(parseCron('@daily', 'W. Europe Standard Time').detail).toContain('Europe/Berlin');
    expect(parseCron('@daily', 'Eastern Standard Time').detail).toContain('America/New_York');
  });

  it('is accepted if Node lists it', () => {
    const refused = Intl.supportedValuesOf('timeZone').filter(
      (one) => !parseCron('@daily', one).ok,
    );
    expect(refused).toEqual([]);
  });

  it.each(['Mars/Olympus', '', '+05:30', 'UTC+2', 'BST', 'pst', 'SystemV/EST5', 'x'.repeat(200)])(
    '%j is refused by name',
    (written) => {
      const { field, detail } = parseCron('@daily', written);
      expect(field).toBe('timezone');
      expect(detail).toContain(`timezone "${written.slice(0, 20)}`);
      expect(detail.length).toBeLessThan(200);
    },
  );
});
