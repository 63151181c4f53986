import type { Calendar, Schedule } from './schedule';

type Timing = Pick<Schedule, 'definition' | 'createdAt'>;

/** The first time of the recurrence after a moment, whatever the schedule's start and end. */
export function occurrenceAfter(timing: Timing, after: number, calendar: Calendar): number | null {
  const { recurrence } = timing.definition;
  return recurrence.type === 'Cron'
    ? calendar.nextRun(recurrence.expression, recurrence.timezone, after, recurrence.dialect)
    : intervalStartBy(timing, recurrence.everyMs, after) + recurrence.everyMs;
}

export function slotAfter(timing: Timing, after: number, calendar: Calendar): number | null {
  const { startAt, endAt } = timing.definition;
  const slotAt = occurrenceAfter(timing, Math.max(after, (startAt ?? -Infinity) - 1), calendar);
  return slotAt !== null && slotAt <= (endAt ?? Infinity) ? slotAt : null;
}

/** The latest slot that has come, given one that has. */
export function latestSlot(timing: Timing, known: number, now: number, calendar: Calendar): number {
  const { recurrence, endAt } = timing.definition;
  const moment = Math.min(now, endAt ?? Infinity);
  return recurrence.type === 'Cron'
    ? (calendar.latestRun(recurrence.expression, recurrence.timezone, moment, recurrence.dialect) ??
        known)
    : intervalStartBy(timing, recurrence.everyMs, moment);
}

/** The slots that a schedule will run if nothing holds it up, starting with its upcoming run's. */
export function nextSlots(
  schedule: Schedule,
  count: number,
  now: number,
  calendar: Calendar,
): number[] {
  const { status, upcoming, doneThrough, spent, runs } = schedule.progress;
  if (status !== 'active') return [];
  const wanted = Math.min(count, (schedule.definition.maxRuns ?? Infinity) - runs);
  const slots = upcoming ? [upcoming.slotAt] : [];
  let slotAt: number | null = Math.max(now, upcoming?.slotAt ?? doneThrough);
  while (slots.length < wanted && (slotAt = slotAfter(schedule, slotAt, calendar)) !== null) {
    if (!spent.includes(slotAt)) slots.push(slotAt);
  }
  return slots.slice(0, count);
}

function intervalStartBy(
  { definition, createdAt }: Timing,
  everyMs: number,
  moment: number,
): number {
  const anchor = definition.startAt ?? createdAt;
  return anchor + Math.floor((moment - anchor) / everyMs) * everyMs;
}
