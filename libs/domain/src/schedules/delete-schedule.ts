import type { DecisionContext, Decision } from '../decision';
import type { Event } from '../events';
import { startJob } from '../jobs/job-rules';
import { cancelEvents } from '../rules/cancel';
import type { State } from '../state';
import type { DeleteSchedule } from './commands';
import { NO_SUCH_SCHEDULE } from './outcomes';
import { scheduleAt, upcomingRunOf } from './runs';
import type { Schedule } from './schedule';

/** The upcoming run goes at once. The others have no bound, so a job cancels them. */
export function deleteSchedule(
  state: State,
  command: DeleteSchedule,
  when: DecisionContext,
  goneElsewhereAt?: number,
): Decision {
  const schedule = scheduleAt(state, command);
  if (!schedule) return NO_SUCH_SCHEDULE;

  const { caller, name, jobId } = command;
  const cancelled = upcomingRunOf(state, schedule) ? 1 : 0;
  const task = { type: 'RunCancellation', name, cancelled, inFlight: 0 } as const;
  const started = startJob(state, { caller, jobId, task }, when);
  if (started.events.length === 0) return started;
  // Another region may still have a copy of one that is no longer global.
  const hasBeenGlobal = schedule.progress.switchedAt > 0;
  const goneAt = goneElsewhereAt ?? Math.max(when.now, schedule.updatedAt + 1);
  return {
    events: [...removalOf(state, schedule, hasBeenGlobal ? goneAt : null), ...started.events],
  };
}

/** Takes a schedule away, with its upcoming run. */
export function removalOf(state: State, schedule: Schedule, goneAt: number | null): Event[] {
  const { caller, name, progress } = schedule;
  const run = upcomingRunOf(state, schedule);
  const { doneThrough } = progress;
  return [
    ...(run ? cancelEvents(run) : []),
    { type: 'ScheduleDeleted', caller, name, doneThrough, goneAt },
  ];
}
