import type { DecisionContext } from '../decision';
import type { Schedule, UpcomingRun } from './schedule';
import { latestSlot, slotAfter } from './slots';

/** No policy applies to a run that is less late than this, however short its interval. */
export const SHORTEST_HOLD_MS = 5000;
/** A run that was held for this long was missed, however long its interval. It outlasts a failover. */
const MISSED_AFTER_HOLD_MS = 30_000;
/** How far back a schedule that runs every slot goes. */
const LONGEST_CATCH_UP_MS = 31 * 24 * 60 * 60 * 1000;

/** The slot to plan a run for, once `catchUp` has dealt with those that lie far behind. */
export function slotToPlan(
  schedule: Schedule,
  after: number,
  when: DecisionContext,
): number | null {
  const { now, calendar } = when;
  const { catchUp, overlap } = schedule.definition;
  if (catchUp === 'all' || overlap === 'queue') {
    return slotAfter(schedule, Math.max(after, now - LONGEST_CATCH_UP_MS), calendar);
  }
  const slotAt = slotAfter(schedule, after, calendar);
  if (slotAt === null || !isOvertaken(schedule, slotAt, now - slotAt, when)) return slotAt;
  return catchUp === 'latest'
    ? latestSlot(schedule, slotAt, now, calendar)
    : slotAfter(schedule, now, calendar);
}

/**
 * The slot that the upcoming run stands for when its turn comes, or null if it was missed.
 *
 * A run can be late because of an outage, or because many triggers were due at once. So `skip` goes
 * by `heldMs`, the time for which nothing could fire the run. An hourly run that is 40 s late
 * behind a long backlog still fires. One that is 40 s late because its queue was paused does not.
 */
export function slotToFire(
  schedule: Schedule,
  { slotAt, fireAt }: Pick<UpcomingRun, 'slotAt' | 'fireAt'>,
  heldMs: number,
  when: DecisionContext,
): number | null {
  const { catchUp, overlap } = schedule.definition;
  const wasHeld = heldMs >= SHORTEST_HOLD_MS;
  if (catchUp === 'all' || (!wasHeld && (catchUp === 'skip' || overlap === 'queue'))) return slotAt;

  const isBehind = isOvertaken(schedule, slotAt, when.now - fireAt, when);
  if (catchUp === 'skip') return isBehind || heldMs >= MISSED_AFTER_HOLD_MS ? null : slotAt;
  return isBehind ? latestSlot(schedule, slotAt, when.now, when.calendar) : slotAt;
}

/** The moment through which `catchUp` drops slots, for a schedule that had no run during an outage that ends now. */
export function droppedThrough(
  schedule: Schedule,
  outageMs: number,
  when: DecisionContext,
): number {
  const { doneThrough } = schedule.progress;
  const slotAt = slotAfter(schedule, doneThrough, when.calendar);
  if (slotAt === null) return doneThrough;
  const fireAt = slotAt + schedule.definition.template.jitterMs;
  const next = slotToFire(
    schedule,
    { slotAt, fireAt },
    Math.min(outageMs, when.now - fireAt),
    when,
  );
  if (next === slotAt) return doneThrough;
  return next === null ? when.now : next - 1;
}

/** Whether a slot's run is late by the whole gap to the next. */
function isOvertaken(
  schedule: Schedule,
  slotAt: number,
  lateMs: number,
  { calendar }: DecisionContext,
): boolean {
  if (lateMs < SHORTEST_HOLD_MS) return false;
  return lateMs >= (slotAfter(schedule, slotAt, calendar) ?? Infinity) - slotAt;
}
