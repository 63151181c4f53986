import type { Expression } from './expression';
import { DAY_MS, SECOND_MS, wholeSecond, type Zone } from './zone';

/** The last second that RFC 3339 can write. */
const END_OF_TIME = Date.UTC(9999, 11, 31, 23, 59, 59);

/** Clocks jump by a day at most, so a change matters only this near a search's start or its match. */
const NEAR_MS = 2 * DAY_MS;

/**
 * An expression can name nothing but the hour that its zone skips each spring. One that merely
 * coincides with that hour parts from it within twelve years.
 */
const MAX_CHANGES_PASSED = 16;

/** Unless it names years, no expression rests for longer than 29 February does between two Mondays: forty years. */
const MAX_LOOK_BACK_MS = 41 * 366 * DAY_MS;

/**
 * The first run strictly after an instant. Between two changes of the clocks the offset is fixed, so
 * the search takes the next matching reading, and starts again from any change that comes first.
 *
 * A fixed time runs when the clocks first reach or pass it. That one rule gives the first of a
 * repeated hour, and the end of a skipped one.
 */
export function runAfter(expression: Expression, zone: Zone, after: number): number | null {
  let from = wholeSecond(after) + SECOND_MS;
  let changesPassed = 0;
  while (from <= END_OF_TIME && changesPassed <= MAX_CHANGES_PASSED) {
    const offset = zone.offsetAt(from);
    const before = from - SECOND_MS;
    const match = expression.matchAfter(
      expression.hasFixedTime ? zone.highestReadingAt(before) : before + offset,
    );
    if (match === null) return null;

    const run = Math.max(from, match - offset);
    const changeAt = zone.changeBetween(from, Math.min(run, from + NEAR_MS));
    if (changeAt !== null) {
      from = changeAt;
      changesPassed += 1;
    } else if (run > from + NEAR_MS) {
      from = Math.max(from + NEAR_MS, run - NEAR_MS);
    } else {
      return run <= END_OF_TIME ? run : null;
    }
  }
  return null;
}

/** The last run at or before an instant, by bisection: its cost does not grow with the runs missed. */
export function runAtOrBefore(expression: Expression, zone: Zone, instant: number): number | null {
  const runBetween = (after: number): number | null => {
    const run = runAfter(expression, zone, after);
    return run !== null && run <= instant ? run : null;
  };

  // No run lies between `ceiling` and the instant.
  let ceiling = instant;
  let latest: number | null = null;
  for (let backMs = SECOND_MS; latest === null; backMs *= 16) {
    if (instant - ceiling > MAX_LOOK_BACK_MS) return null;
    latest = runBetween(instant - backMs);
    if (latest === null) ceiling = instant - backMs;
  }
  for (let later = runBetween(latest); later !== null; later = runBetween(latest)) {
    const middle = Math.floor((later + ceiling) / 2);
    const beyond = runBetween(middle);
    if (beyond === null) ceiling = middle;
    latest = beyond ?? later;
  }
  return latest;
}
