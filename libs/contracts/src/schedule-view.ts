import { faultOfZone, latestRun, nextRun } from '@tocsin/cron';
import {
  type Calendar,
  nextSlots,
  type RunResults,
  type Schedule,
  type ScheduleDefinition,
  type ScheduleProgress,
} from '@tocsin/domain';
import { NEXT_RUNS_SHOWN } from './limits';
import { renderWithPayload } from './payload';
import type { ScheduleState, ScheduleView } from './schedule-response.schemas';
import { formatInstant, formatInstantOrNull } from './time';
import { runViewOf } from './trigger-view';
import type { Warning } from './warnings';

/** A schedule can still be read on a Node that lacks its zone. Only its upcoming run is shown. */
const CALENDAR: Calendar = {
  nextRun: (cron, zone, ...rest) => (faultOfZone(zone) ? null : nextRun(cron, zone, ...rest)),
  latestRun,
};

/** @param results Undefined if they are not known. */
export function renderSchedule(
  schedule: Schedule,
  now: number,
  warnings?: Warning[],
  results?: RunResults | null,
): string {
  const { delivery } = schedule.definition.template;
  return renderWithPayload(
    { ...scheduleViewOf(schedule, now), ...resultsViewOf(schedule, results), warnings },
    delivery,
  );
}

function resultsViewOf(
  { createdAt }: Schedule,
  results: RunResults | null | undefined,
): Partial<ScheduleView> {
  if (results === undefined) return {};
  // A run of a deleted schedule of this name may have ended after the delete.
  if (results === null || results.last.at < createdAt)
    return { lastResult: null, failuresInARow: 0 };
  const { last, failuresInARow } = results;
  return { lastResult: { ...last, at: formatInstant(last.at) }, failuresInARow };
}

export function scheduleStateOf(name: string, progress: ScheduleProgress): ScheduleState {
  const { status, upcoming } = progress;
  const nextRunAt = formatInstantOrNull(upcoming?.fireAt ?? null);
  return { name, status, nextRunAt, nextTriggerId: upcoming?.triggerId ?? null };
}

function scheduleViewOf(schedule: Schedule, now: number): ScheduleView {
  const { name, definition, progress } = schedule;
  return {
    ...scheduleStateOf(name, progress),
    nextRuns: nextSlots(schedule, NEXT_RUNS_SHOWN, now, CALENDAR).map(formatInstant),
    runs: progress.runs,
    lastTriggerId: progress.lastRunId,
    createdAt: formatInstant(schedule.createdAt),
    updatedAt: formatInstant(schedule.updatedAt),
    ...definitionViewOf(definition),
  };
}

/** The fields of a request for it, without the payload and with its secrets masked. */
export function definitionViewOf(definition: ScheduleDefinition) {
  const { recurrence, maxRuns, overlap, catchUp, owner, regions, template } = definition;
  return {
    ...(recurrence.type === 'Cron'
      ? {
          cron: recurrence.expression,
          ...(recurrence.dialect && { dialect: recurrence.dialect }),
          timezone: recurrence.timezone,
          everySeconds: null,
        }
      : { cron: null, timezone: null, everySeconds: recurrence.everyMs / 1000 }),
    startAt: formatInstantOrNull(definition.startAt),
    endAt: formatInstantOrNull(definition.endAt),
    maxRuns,
    overlap,
    catchUp,
    ...(owner !== null && { owner }),
    ...(regions && { regions: [...regions] }),
    jitterSeconds: template.jitterMs / 1000,
    ...runViewOf(template, template.expiresAfterMs),
  };
}
