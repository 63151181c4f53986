import { setImmediate } from 'node:timers/promises';
import { MAY_BE_AWS, nextRun, understand, type Written } from '@tocsin/cron';
import type { Recurrence } from '@tocsin/domain';
import { DEFAULT_PREVIEW_RUNS, MAX_DELAY_SECONDS, MAX_YEARS_AHEAD } from './limits';
import { type Problem, ProblemError, problemOf, refusal } from './problem';
import type { CronPreview } from './schedule-response.schemas';
import { cronPreviewRequestSchema, LAST_INSTANT } from './schedule.schemas';
import { parseSettings } from './settings-reader';
import { formatInstant } from './time';
import type { Warned } from './warnings';

/** A long preview computes for tenths of a second, in a process that may also be firing. */
const RUNS_PER_TURN = 10;

/** Gives it in its tidy spelling. */
export function recurrenceOfCron(written: Written): Warned & { recurrence: Recurrence } {
  const parsed = understand(written);
  if (!parsed.ok) {
    const { field, detail } = parsed;
    throw refusal(field === 'cron' ? 'invalid_cron' : 'unknown_timezone', detail, field);
  }
  const { times, doubts } = parsed;
  if (times.type === 'Interval' && times.everyMs > MAX_DELAY_SECONDS * 1000) {
    throw refusal(
      'invalid_cron',
      `cron names an interval of over ${MAX_YEARS_AHEAD} years.`,
      'cron',
    );
  }
  return { recurrence: times, warnings: doubts.length > 0 ? [...doubts] : undefined };
}

/** Release 0.1.0 took some expressions that are almost surely misread. Only a schedule that has one already may keep it. */
export function problemUnlessStored({ warnings }: Warned): Problem | undefined {
  const isMisread = warnings?.some(({ code }) => code === MAY_BE_AWS.code);
  return isMisread ? problemOf('invalid_cron', MAY_BE_AWS.detail, 'cron') : undefined;
}

export function hasSameExpression(one: Recurrence, other: Recurrence | undefined): boolean {
  if (one.type !== 'Cron' || other?.type !== 'Cron') return false;
  return (
    one.expression === other.expression && (one.dialect ?? 'debian') === (other.dialect ?? 'debian')
  );
}

/** An interval counts from `after`. */
export async function previewCron(body: Buffer | undefined, now: number): Promise<CronPreview> {
  const fields = parseSettings(cronPreviewRequestSchema, body);
  const { recurrence, warnings } = recurrenceOfCron(fields);
  const problem = problemUnlessStored({ warnings });
  if (problem) throw new ProblemError(problem);

  const runs: string[] = [];
  let at: number | null = fields.after ?? now;
  while (runs.length < (fields.count ?? DEFAULT_PREVIEW_RUNS)) {
    at =
      recurrence.type === 'Cron'
        ? nextRun(recurrence.expression, recurrence.timezone, at, recurrence.dialect)
        : at + recurrence.everyMs;
    if (at === null || at > LAST_INSTANT) break;
    if (runs.push(formatInstant(at)) % RUNS_PER_TURN === 0) await setImmediate();
  }
  return { runs, warnings };
}
