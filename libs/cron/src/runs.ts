import type { Dialect } from './dialects';
import { Expression } from './expression';
import { Memo } from './memo';
import { type CronFault, faultOf, quoted, Refusal } from './refusal';
import { Timetable } from './timetable';
import { DAY_MS, Zone } from './zone';

const MAX_CACHED_EXPRESSIONS = 5000;
const MAX_CACHED_TIMETABLES = 20_000;
/** More than there are names. */
const MAX_CACHED_ZONES = 1000;

/** Past the changes that zones have announced one by one, so that their standing rules apply. */
const UNDER_STANDING_RULES = Date.UTC(2040, 0, 1);

const expressions = new Memo<string, Expression>(MAX_CACHED_EXPRESSIONS);
const zones = new Memo<string, Zone>(MAX_CACHED_ZONES);
const timetables = new Memo<string, Timetable>(MAX_CACHED_TIMETABLES);

export interface ParsedCron {
  readonly ok: true;
  readonly expression: string;
  readonly timezone: string;
}

/** Checks an expression and its zone as they are stored, and tidies their spacing and letter case. */
export function parseCron(
  text: string,
  zone: string,
  dialect: Dialect | null = null,
): ParsedCron | CronFault {
  try {
    const { expression, timezone } = checked(text, zone, dialect);
    return { ok: true, expression: expression.text, timezone };
  } catch (error) {
    return faultOf(error);
  }
}

/** @throws Refusal */
export function checked(
  text: string,
  zone: string,
  dialect: Dialect | null,
): { expression: Expression; timezone: string } {
  const expression = expressionOf(text, dialect);
  const timezone = zoneOf(zone.trim()).spell(zone.trim());
  const from = expression.years ? 0 : UNDER_STANDING_RULES;
  if (timetableOf(expression.text, timezone, dialect).next(from - DAY_MS) !== null)
    return { expression, timezone };
  const reason = `the clocks of ${timezone} skip every time that it names`;
  throw new Refusal('cron', `${quoted(expression.text)} never matches: ${reason}.`);
}

/** Why a zone's name cannot be used, if it cannot. */
export function faultOfZone(timezone: string): string | undefined {
  const parsed = parseCron('* * * * *', timezone);
  return parsed.ok ? undefined : parsed.detail;
}

/** None in a skipped hour, and two in a repeated one. The reading is given as if it were UTC. */
export function instantsWhenClocksRead(timezone: string, reading: number): number[] {
  const zone = zoneOf(timezone.trim());
  const offsets = new Set([reading - DAY_MS, reading + DAY_MS].map((at) => zone.offsetAt(at)));
  return [...offsets]
    .map((offset) => reading - offset)
    .filter((instant) => instant + zone.offsetAt(instant) === reading);
}

/**
 * The first run strictly after `after`, or null if there is none.
 *
 * @throws If this Node does not know the zone. Null would end the schedule for good.
 */
export function nextRun(
  expression: string,
  timezone: string,
  after: number,
  dialect: Dialect | null = null,
): number | null {
  return timetableOf(expression, timezone, dialect).next(after);
}

/** The last run at or before a moment, or null if there is none. It throws as `nextRun` does. */
export function latestRun(
  expression: string,
  timezone: string,
  atOrBefore: number,
  dialect: Dialect | null = null,
): number | null {
  return timetableOf(expression, timezone, dialect).latest(atOrBefore);
}

function timetableOf(expression: string, timezone: string, dialect: Dialect | null): Timetable {
  return timetables.get(
    `${dialect ?? ''}:${timezone}:${expression}`,
    () => new Timetable(expressionOf(expression, dialect), zoneOf(timezone)),
  );
}

function expressionOf(text: string, dialect: Dialect | null): Expression {
  return expressions.get(
    `${dialect ?? ''}:${text}`,
    () => new Expression(text, dialect ?? 'debian'),
  );
}

export function zoneOf(name: string): Zone {
  return zones.get(name.toLowerCase(), () => new Zone(name));
}
