import type { Dialect } from './dialects';
import { type Doubt, doubtsAbout, looksLikeAws, MAY_BE_AWS } from './doubts';
import { tidy } from './expression';
import { intervalMsIn } from './intervals';
import { type CronFault, faultOf, quoted, Refusal } from './refusal';
import { checked, zoneOf } from './runs';

const ZONE_FIRST = /^\s*(?:CRON_)?TZ=(?<zone>\S*)(?<rest>.*)$/is;
const AWS_CALL = /^(?<call>CRON|AT) ?\( ?(?<inside>.*?) ?\)$/;

export type Times =
  | {
      readonly type: 'Cron';
      readonly expression: string;
      readonly timezone: string;
      /** Null if none was given, and release 0.1.0 reads the expression in the same way. */
      readonly dialect: Dialect | null;
    }
  | { readonly type: 'Interval'; readonly everyMs: number };

export interface Understood {
  readonly ok: true;
  readonly times: Times;
  readonly doubts: readonly Doubt[];
}

export interface Written {
  readonly cron: string;
  readonly timezone?: string | null | undefined;
  readonly dialect?: Dialect | null | undefined;
}

export const namesItsZone = (cron: string): boolean => ZONE_FIRST.test(cron);

/** Reads a line as it is pasted from another system, with any zone before it or call around it. */
export function understand({ cron, timezone, dialect = null }: Written): Understood | CronFault {
  try {
    // This checks the length, before any other pattern is tried.
    tidy(cron);
    const { zone, rest = cron } = ZONE_FIRST.exec(cron)?.groups ?? {};
    const place = (zone ?? timezone ?? 'UTC').trim();
    if (timezone && place.toLowerCase() !== timezone.trim().toLowerCase()) {
      throw new Refusal(
        'cron',
        `names the zone ${quoted(place)}, and timezone names another. Give only one.`,
      );
    }
    const everyMs = intervalMsIn(rest.trim(), dialect);
    if (everyMs === undefined)
      return understandFields(unwrapped(tidy(rest), dialect), place, dialect);
    zoneOf(place);
    return { ok: true, times: { type: 'Interval', everyMs }, doubts: [] };
  } catch (error) {
    return faultOf(error);
  }
}

function unwrapped(text: string, dialect: Dialect | null): string {
  const { call, inside = text } = AWS_CALL.exec(text)?.groups ?? {};
  if (call === 'AT')
    throw new Refusal('cron', 'names a single time. Register a trigger with that as its fireAt.');
  if (call && dialect !== 'aws')
    throw new Refusal('cron', 'is written as in EventBridge. Give dialect "aws".');
  return inside;
}

function understandFields(
  text: string,
  place: string,
  dialect: Dialect | null,
): Understood | CronFault {
  try {
    const { expression, timezone } = checked(text, place, dialect);
    const needed = expression.reading.hasNewForm ? 'debian' : null;
    const times = { type: 'Cron', expression: text, timezone, dialect: dialect ?? needed } as const;
    return { ok: true, times, doubts: doubtsAbout({ expression, timezone, dialect }) };
  } catch (error) {
    const fault = faultOf(error);
    const mayBeAws = fault.field === 'cron' && !dialect && looksLikeAws(text);
    return mayBeAws ? { ...fault, detail: MAY_BE_AWS.detail } : fault;
  }
}
