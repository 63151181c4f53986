import { type DecisionContext, type Decision, NOTHING } from '../decision';
import { rowAt, type State, triggerAt } from '../state';
import { advanced } from './outcomes';
import { plan, spending, waitsForLastRun } from './plan';
import { upcomingRunOf } from './runs';
import type { Schedule } from './schedule';

/** Plans a run for a schedule whose time to wake has come, that is stalled, or that was standing by. */
export function wakeSchedule(state: State, key: string, when: DecisionContext): Decision {
  const schedule = rowAt(state, 'Schedule', key);
  if (!schedule) return NOTHING;
  const { upcoming, wakeAt } = schedule.progress;
  const isDue =
    wakeAt === null ? isStalled(state, schedule) || awaitsDuty(schedule) : wakeAt <= when.now;
  if (!isDue) return NOTHING;
  if (upcomingRunOf(state, schedule)) {
    return { events: [advanced(schedule, { ...schedule.progress, wakeAt: null })] };
  }

  // If the run exists but is no longer upcoming, its slot is used up. If it is missing, make it
  // again.
  const { progress, events } =
    upcoming && triggerAt(state, upcoming.triggerId)
      ? { progress: spending(schedule.progress, upcoming.slotAt, when.now), events: [] }
      : plan(state, schedule, when, upcoming);
  return { events: [...events, advanced(schedule, progress)] };
}

/** Whether nothing would ever give an active schedule another run. */
export function isStalled(state: State, schedule: Schedule): boolean {
  const { status, upcoming, wakeAt } = schedule.progress;
  if (status !== 'active' || wakeAt !== null) return false;
  if (upcoming) return !upcomingRunOf(state, schedule);
  return !schedule.definition.regions && !waitsForLastRun(state, schedule);
}

function awaitsDuty({ definition, progress }: Schedule): boolean {
  return definition.regions !== null && progress.status === 'active' && progress.upcoming === null;
}

/** A schedule's runs are imported after it, if at all. So it wakes at its next slot to check. */
export function asImported(schedule: Schedule, now: number): Schedule {
  const { progress } = schedule;
  if (progress.status !== 'active') return schedule;
  const wakeAt = progress.upcoming?.slotAt ?? progress.wakeAt ?? now;
  return { ...schedule, progress: { ...progress, wakeAt } };
}
