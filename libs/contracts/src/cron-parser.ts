import { nextRun, parseCron } from '@tocsin/cron';
import { DEFAULT_PREVIEW_RUNS } from './limits';
import { refusal } from './problem';
import type { CronPreview } from './schedule-response.schemas';
import { cronPreviewRequestSchema, DEFAULT_TIMEZONE } from './schedule.schemas';
import { parseSettings } from './settings-reader';
import { formatInstant } from './time';

/** Gives both in their tidy spelling. */
export function cronOf(
  cron: string,
  zone: string | null | undefined,
): { expression: string; timezone: string } {
  const parsed = parseCron(cron, zone ?? DEFAULT_TIMEZONE);
  if (parsed.ok) return { expression: parsed.expression, timezone: parsed.timezone };
  const { field, detail } = parsed;
  throw refusal(field === 'cron' ? 'invalid_cron' : 'unknown_timezone', detail, field);
}

export function previewCron(body: Buffer | undefined, now: number): CronPreview {
  const fields = parseSettings(cronPreviewRequestSchema, body);
  const { expression, timezone } = cronOf(fields.cron, fields.timezone);
  const runs: string[] = [];
  let at: number | null = fields.after ?? now;
  while (runs.length < (fields.count ?? DEFAULT_PREVIEW_RUNS)) {
    at = nextRun(expression, timezone, at);
    if (at === null) break;
    runs.push(formatInstant(at));
  }
  return { runs };
}
