import { nextRun, understand } from '.';

const AFTER = Date.parse('2026-12-26T13:00Z');

/** As `MM-DD HH:MM`, in UTC. 26 December 2026 is a Saturday. */
function runsOf(cron, dialect, count) {
  const { times, detail } = understand({ cron, dialect });
  if (!times) return detail;
  let at = AFTER;
  return Array.from({ length: count }, () => {
    at = at && nextRun(times.expression, times.timezone, at, times.dialect);
    return at && new Date(at).toISOString().slice(5, 16).replace('T', ' ');
  });
}
const codesOf = (written) => understand(written).doubts.map(({ code }) => code);

it.each([
  ['aws', '0 10 * * ? *', ['12-27 10:00', '12-28 10:00']],
  ['aws', 'cron(0/5 * * * ? *)', ['12-26 13:05', '12-26 13:10']],
  ['aws', 'cron(15 10 ? * 6L 2027)', ['01-29 10:15', '02-26 10:15']],
  ['aws', '0 0 1 6 ? 2028', ['06-01 00:00', null]],
  [
    'quartz',
    '0 0 9 ? * 2-6',
    ['12-28 09:00', '12-29 09:00', '12-30 09:00', '12-31 09:00', '01-01 09:00', '01-04 09:00'],
  ],
  ['quartz', '0 /20 14 ? * L', ['12-26 14:00', '12-26 14:20', '12-26 14:40', '01-02 14:00']],
  ['quartz', '0 0 9 1W 5 ? *', ['05-03 09:00']],
  ['quartz', '0 0 9 LW * ?', ['12-31 09:00', '01-29 09:00', '02-26 09:00']],
  ['kubernetes', '0 12 */2 * 1', ['12-27 12:00', '12-28 12:00', '12-29 12:00', '12-31 12:00']],
  ['kubernetes', '0 12 1,* * 1', ['12-28 12:00', '01-04 12:00']],
  ['kubernetes', '*/90 * * * *', ['12-26 14:00', '12-26 15:00']],
  ['spring', '0 0 12 13 * FRI', ['08-13 12:00']],
  ['spring', '0 0 12 * * */2', ['12-27 12:00', '12-28 12:00', '12-30 12:00', '01-01 12:00']],
  ['spring', '0 0 12 * * 7-7', ['12-27 12:00', '12-28 12:00']],
  ['spring', '@weekly', ['12-27 00:00']],
  [null, '0 0 9 ? * 2-6', ['12-29 09:00']],
  [null, '0 22-2/2 * * *', ['12-26 22:00', '12-27 00:00', '12-27 02:00', '12-27 22:00']],
  [null, '0 9 15W 5,8 *', ['05-14 09:00', '08-16 09:00']],
  [null, '0 9 31W * *', ['12-31 09:00', '01-29 09:00', '03-31 09:00']],
  [null, '0 9 L-2 * *', ['12-29 09:00', '01-29 09:00', '02-26 09:00']],
  [null, 'CRON_TZ=Europe/Paris 0 9 * * *', ['12-27 08:00']],
  ['kubernetes', ' TZ=asia/tokyo\t@daily', ['12-26 15:00']],
])('as %s, %j runs at %j', (dialect, cron, runs) => {
  expect(runsOf(cron, dialect, runs.length)).toEqual(runs);
});

it.each([
  ['kubernetes', '@every 1h30m', 5400],
  ['kubernetes', '@every 1.1h', 3960],
  ['kubernetes', '@every 2500ms', 2],
  ['kubernetes', 'CRON_TZ=Asia/Tokyo @every 1ms', 1],
  ['aws', 'rate(5 minutes)', 300],
  ['aws', ' Rate(1 day)', 86_400],
])('as %s, %j is an interval of %i s', (dialect, cron, seconds) => {
  expect(understand({ cron, dialect }).times).toEqual({
    type: 'Interval',
    everyMs: seconds * 1000,
  });
});

it.each([
  [null, '@every 10s', /dialect "kubernetes", or everySeconds 10 /],
  [null, 'rate(5 minutes)', /dialect "aws", or everySeconds 300 /],
  [null, 'cron(0 10 * * ? *)', /dialect "aws"/],
  [null, '0 10 * * ? 2027', /dialect "aws"/],
  ['kubernetes', '@every 1d', /@every 1h30m/],
  ['kubernetes', '@every', /@every 1h30m/],
  [
    'kubernetes',
    '0 0 9 * * *',
    /needs 5 fields.*fit the dialect debian or quartz or spring or aws/,
  ],
  ['aws', 'rate(0 minutes)', /rate\(5 minutes\)/],
  ['aws', 'at(2027-01-01T09:00:00)', /trigger/],
  ['aws', '0 9 ? * 0 *', /go from 1 to 7/],
  ['aws', '0 9 29 2 ? 2027', /never matches/],
  ['aws', '0 9 * * ? 2030-2027', /runs upwards/],
  ['quartz', '0 0 9 1 * MON', /one of them must be \?/],
  ['quartz', '0 0 9 ? * MON-FRI/2', /passes over a step/],
  ['quartz', '0 0 9 ? * 2#1,6', /cannot be in a list/],
  [null, 'CRON_TZ=Mars/Olympus @daily', /not a known time zone/],
])('as %s, %j is refused with advice', (dialect, cron, advice) => {
  expect(understand({ cron, dialect }).detail).toMatch(advice);
});

it('refuses two zones that differ', () => {
  const cron = 'CRON_TZ=Europe/Paris @daily';
  expect(understand({ cron, timezone: 'UTC' }).detail).toContain('Give only one');
  expect(understand({ cron, timezone: 'europe/paris' }).times.timezone).toBe('Europe/Paris');
});

it.each([
  [{ cron: '0/5 * * * ? *' }, 'cron_may_be_aws'],
  [{ cron: '0 9 ? * * *' }, 'cron_may_be_aws'],
  [{ cron: '0 0 9 ? * 2-6' }, 'cron_may_be_quartz'],
  [{ cron: '0 0 9 ? * MON,6#3' }, 'cron_may_be_quartz'],
  [{ cron: '*/90 * * * *', dialect: 'kubernetes' }, 'cron_step_too_long'],
  [{ cron: '@daily', timezone: 'EST' }, 'zone_without_summer_time'],
  [{ cron: '@daily', timezone: 'Etc/GMT+5' }, 'zone_sign_reversed'],
])('doubts %j', (written, code) => {
  expect(codesOf(written)).toEqual([code]);
});

it.each([
  { cron: '0/5 * * * ? *', dialect: 'debian' },
  { cron: '0 0 9 ? * 2-6', dialect: 'spring' },
  { cron: '0 0 9 ? * MON#2' },
  { cron: '0 0 9 * * ?', timezone: 'EST5EDT' },
  { cron: '0 9 ? * 2-6' },
])('has no doubt of %j', (written) => {
  expect(codesOf(written)).toEqual([]);
});

it('names a dialect just for the forms that release 0.1.0 cannot read', () => {
  const dialectOf = (cron) => understand({ cron }).times.dialect;
  const old = ['0 0 L * 5L', '0 0 * * SAT-SUN', '0 0 * * 7-2', '0 0 * * 7/2', 'CRON_TZ=UTC @daily'];
  const added = [
    '0 0 LW * *',
    '0 0 L-0 * *',
    '0 0 1W * *',
    '0 22-2 * * *',
    '0 0 * * FRI-MON',
    '0 0 * NOV-FEB *',
  ];
  expect([old.map(dialectOf), added.map(dialectOf)]).toEqual([
    old.map(() => null),
    added.map(() => 'debian'),
  ]);
});
