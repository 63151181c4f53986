import type { DecisionContext, Decision } from '../decision';
import type { Event } from '../events';
import { cancelEvents } from '../rules/cancel';
import type { State } from '../state';
import type { PauseSchedule, ResumeSchedule } from './commands';
import { advanced, NO_SUCH_SCHEDULE, summaryOf } from './outcomes';
import { passing, plan } from './plan';
import { scheduleAt, upcomingRunOf } from './runs';
import type { Schedule, ScheduleProgress } from './schedule';

/** Runs that have fired go on with their retries. */
export function pauseSchedule(
  state: State,
  command: PauseSchedule,
  when: DecisionContext,
): Decision {
  const schedule = scheduleAt(state, command);
  if (!schedule) return NO_SUCH_SCHEDULE;

  const progress = {
    ...switched(schedule, when),
    status: 'paused',
    upcoming: null,
    wakeAt: null,
  } as const;
  const verdict = summaryOf('SchedulePaused', { ...schedule, progress });
  if (schedule.progress.status === 'paused') return { events: confirming(schedule, when), verdict };
  const run = upcomingRunOf(state, schedule);
  return { events: [...(run ? cancelEvents(run) : []), advanced(schedule, progress)], verdict };
}

/** The slots of a pause were not missed, so none is caught up. */
export function resumeSchedule(
  state: State,
  command: ResumeSchedule,
  when: DecisionContext,
): Decision {
  const schedule = scheduleAt(state, command);
  if (!schedule) return NO_SUCH_SCHEDULE;
  if (schedule.progress.status !== 'paused') {
    return { events: confirming(schedule, when), verdict: summaryOf('ScheduleResumed', schedule) };
  }

  const resumed = passing(switched(schedule, when), Math.min(command.acceptedAt, when.now));
  const { progress, events } = plan(state, { ...schedule, progress: resumed }, when);
  return {
    events: [...events, advanced(schedule, progress)],
    verdict: summaryOf('ScheduleResumed', { ...schedule, progress }),
  };
}

/** A call that changes nothing here must still undo an earlier one in another region. */
function confirming(schedule: Schedule, when: DecisionContext): Event[] {
  return schedule.definition.regions ? [advanced(schedule, switched(schedule, when))] : [];
}

function switched({ definition, progress }: Schedule, { now }: DecisionContext): ScheduleProgress {
  return definition.regions
    ? { ...progress, switchedAt: Math.max(now, progress.switchedAt + 1) }
    : progress;
}
