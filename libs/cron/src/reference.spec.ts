import fc from 'fast-check';
import { latestRun, nextRun, parseCron } from '.';
import { GRAMMARS } from './dialects';
import { randomCron, textOf } from './testing/random-cron';
import { referenceRuns, watchClocks } from './testing/reference';

const SCALE = process.env.TOCSIN_TEST_SOAK === 'true' ? 25 : 1;
const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const SEED = 2026;

const ofEveryDialect = (dayStars, year) =>
  fc.oneof(...Object.keys(GRAMMARS).map((dialect) => randomCron({ dialect, dayStars, year })));

/** A zone, the day in UTC on which its clocks change, and by how many minutes. */
const CHANGES = [
  ['America/New_York', '2026-03-08', 60],
  ['America/New_York', '2026-11-01', -60],
  ['Europe/London', '2025-10-26', -60],
  // At midnight: a day starts at 01:00, or goes back into the day before.
  ['America/Havana', '2024-03-10', 60],
  ['America/Havana', '2024-11-03', -60],
  ['America/Santiago', '2023-04-02', -60],
  ['America/Santiago', '2023-09-03', 60],
  ['Africa/Cairo', '2024-10-31', -60],
  ['America/Asuncion', '2023-10-01', 60],
  // At midnight in UTC.
  ['Europe/Chisinau', '2021-03-28', 60],
  ['Australia/Lord_Howe', '2025-04-05', -30],
  ['Australia/Lord_Howe', '2025-10-04', 30],
  ['Asia/Pyongyang', '2018-05-04', 30],
  ['Pacific/Chatham', '2025-09-27', 60],
  ['Australia/Sydney', '2025-04-05', -60],
  ['Antarctica/Troll', '2025-10-26', -120],
  // Samoa had no 30 December.
  ['Pacific/Apia', '2011-12-30', 1440],
  ['Asia/Kathmandu', '2024-02-29', 0],
];

/** Compares the answers at each moment, and on each side of the runs around it. */
function expectAgreement(cron, zone, clocks, moments) {
  const text = textOf(cron);
  const runs = referenceRuns(cron, clocks);
  const end = clocks.start + clocks.readings.length * MINUTE;
  const { dialect } = cron;
  const parsed = parseCron(text, zone, dialect);
  if (!parsed.ok) {
    expect([parsed.detail, runs]).toEqual([expect.stringContaining('never matches'), []]);
    return;
  }

  const answers = [];
  const expected = [];
  for (const moment of moments) {
    const index = countUpTo(runs, moment);
    const around = runs.slice(Math.max(0, index - 1), index + 2).flatMap((run) => [run - 1, run]);
    for (const at of [moment, ...around]) {
      const [latest, next] = [latestRun, nextRun].map((find) => find(text, zone, at, dialect));
      const passed = countUpTo(runs, at);
      answers.push(
        `${at}: ${latest >= clocks.start ? latest : null} ${next !== null && next < end ? next : null}`,
      );
      expected.push(`${at}: ${runs[passed - 1] ?? null} ${runs[passed] ?? null}`);
    }
  }
  expect({ dialect, text, answers }).toEqual({ dialect, text, answers: expected });
}

function countUpTo(runs, moment) {
  let [low, high] = [0, runs.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (runs[middle] <= moment) low = middle + 1;
    else high = middle;
  }
  return low;
}

const momentsWithin = (min, max) =>
  fc.array(fc.noBias(fc.integer({ min, max })), { minLength: 2, maxLength: 3 });

describe('beside a reference that looks at the clock every minute', () => {
  it.each(CHANGES)('runs agree in %s around %s', (zone, date, jump) => {
    const clocks = watchClocks(zone, Date.parse(date) - 3 * DAY, 7);
    const { readings, start } = clocks;
    expect(readings.at(-1) - readings[0] - (readings.length - 1)).toBe(jump);
    const changed = readings.findIndex((reading, minute) => reading !== readings[0] + minute);
    const changeAt = changed < 0 ? Date.parse(date) : start + changed * MINUTE;

    fc.assert(
      fc.property(
        ofEveryDialect(16, parseInt(date)),
        momentsWithin(-2 * HOUR, 2 * HOUR),
        (cron, offsets) => {
          const moments = [start, ...[...offsets, -1, 0].map((offset) => changeAt + offset)];
          expectAgreement(cron, zone, clocks, moments);
        },
      ),
      { seed: SEED + changeAt / MINUTE, numRuns: 40 * SCALE },
    );
  });

  it.each(['Australia/Lord_Howe', 'America/Santiago'])(
    'runs agree over a leap year in %s',
    (zone) => {
      const clocks = watchClocks(zone, Date.parse('2023-12-20'), 390);
      const zero = { text: '0', has: (second) => second === 0 };
      const onTheMinute = ofEveryDialect(1, 2024).map((cron) => ({
        ...cron,
        second: cron.second && zero,
      }));

      fc.assert(
        fc.property(onTheMinute, momentsWithin(0, (380 * DAY) / 1000), (cron, seconds) => {
          const moments = seconds.map((second) => clocks.start + second * 1000);
          expectAgreement(cron, zone, clocks, moments);
        }),
        { seed: SEED + zone.length, numRuns: 60 * SCALE },
      );
    },
  );
});
