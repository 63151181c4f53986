import { setImmediate } from 'node:timers/promises';
import { nextRun, parseCron } from '@tocsin/cron';
import { DEFAULT_PREVIEW_RUNS } from './limits';
import { refusal } from './problem';
import type { CronPreview } from './schedule-response.schemas';
import { cronPreviewRequestSchema, DEFAULT_TIMEZONE } from './schedule.schemas';
import { parseSettings } from './settings-reader';
import { formatInstant } from './time';

/** A long preview computes for tenths of a second, in a process that may also be firing. */
const RUNS_PER_TURN = 10;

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

export async function previewCron(body: Buffer | undefined, now: number): Promise<CronPreview> {
  const fields = parseSettings(cronPreviewRequestSchema, body);
  const { expression, timezone } = cronOf(fields.cron, fields.timezone);
  const runs: string[] = [];
  let at: number | null = fields.after ?? now;
  while (runs.length < (fields.count ?? DEFAULT_PREVIEW_RUNS)) {
    at = nextRun(expression, timezone, at);
    if (at === null) break;
    if (runs.push(formatInstant(at)) % RUNS_PER_TURN === 0) await setImmediate();
  }
  return { runs };
}
