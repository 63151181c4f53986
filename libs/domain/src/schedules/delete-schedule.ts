import type { DecisionContext, Decision } from '../decision';
import type { Event } from '../events';
import { startJob } from '../jobs/job-rules';
import { cancelEvents } from '../rules/cancel';
import type { State } from '../state';
import type { DeleteSchedule } from './commands';
import { NO_SUCH_SCHEDULE } from './outcomes';
import { scheduleAt, upcomingRunOf } from './runs';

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
  const run = upcomingRunOf(state, schedule);
  const cancels = run ? cancelEvents(run) : [];
  const task = { type: 'RunCancellation', name, cancelled: cancels.length, inFlight: 0 } as const;
  const started = startJob(state, { caller, jobId, task }, when);
  if (started.events.length === 0) return started;
  const { doneThrough } = schedule.progress;
  const goneAt =
    schedule.definition.regions && (goneElsewhereAt ?? Math.max(when.now, schedule.updatedAt + 1));
  const deleted: Event = { type: 'ScheduleDeleted', caller, name, doneThrough, goneAt };
  return { events: [...cancels, deleted, ...started.events] };
}
