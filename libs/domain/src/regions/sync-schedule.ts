import { type Decision, type DecisionContext, NOTHING } from '../decision';
import { tombstoneKey } from '../row-keys';
import { cancelEvents } from '../rules/cancel';
import { droppedThrough } from '../schedules/catch-up';
import { deleteSchedule, removalOf } from '../schedules/delete-schedule';
import { advanced } from '../schedules/outcomes';
import { MAX_SPENT_SLOTS, passing, plan, waitsForLastRun } from '../schedules/plan';
import { carriedOver, redefined, startingAt } from '../schedules/put-schedule';
import { isOffDuty, upcomingRunOf } from '../schedules/runs';
import type { Schedule, ScheduleDefinition, ScheduleProgress } from '../schedules/schedule';
import { rowAt, type State } from '../state';
import { type Copy, copyOf, type Gone, hasNews, isLater, merged, type SyncSchedule } from './copy';

const JOB_ID_BYTES = 12;

export function syncSchedule(state: State, command: SyncSchedule, when: DecisionContext): Decision {
  const { copy, definition, gone } = command;
  const before = rowAt(state, 'Schedule', command.key);
  if (copy && definition && isWanted(state, before, copy))
    return adopt(state, before, copy, definition, when);
  if (!before?.definition.regions) return NOTHING;

  if (gone) return gone.at > before.updatedAt ? remove(state, before, gone, when) : NOTHING;
  const isNews = copy !== undefined && hasNews(copyOf(before), copy);
  return goOn(state, before, isNews ? withCopy(before, copy) : before.progress, when);
}

/** If the schedule goes on in other regions, the runs that have fired here go on too. */
function remove(state: State, schedule: Schedule, gone: Gone, when: DecisionContext): Decision {
  if (!gone.isDeleted) return { events: removalOf(state, schedule, gone.at) };
  const { caller, name } = schedule;
  // Not random: the job's row is read, so each evaluation of this command must name the same one.
  const digest = when.regions.hashOf(JSON.stringify(['delete', caller, name, gone.at]));
  const jobId = digest.subarray(0, JOB_ID_BYTES).toString('base64url');
  return deleteSchedule(state, { type: 'DeleteSchedule', caller, name, jobId }, when, gone.at);
}

/** A copy wins a tie with a delete, since a region that is taken off the list is gone as of that very change. */
function isWanted(state: State, before: Schedule | undefined, copy: Copy): boolean {
  if (before) return isLater(copy, copyOf(before));
  return (
    copy.updatedAt >= (rowAt(state, 'Tombstone', tombstoneKey(copy.caller, copy.name))?.goneAt ?? 0)
  );
}

function adopt(
  state: State,
  before: Schedule | undefined,
  copy: Copy,
  definition: ScheduleDefinition,
  when: DecisionContext,
): Decision {
  const { caller, name, createdAt, updatedAt } = copy;
  const progress = before ? carriedOver(before, definition, updatedAt) : startingAt(state, copy, 0);
  const schedule: Schedule = {
    type: 'Schedule',
    caller,
    name,
    definition,
    createdAt,
    updatedAt,
    progress,
  };
  const ours = before ? { ...before, progress } : schedule;
  return {
    events: redefined(state, before, { ...schedule, progress: withCopy(ours, copy) }, when).events,
  };
}

function withCopy(schedule: Schedule, copy: Copy): ScheduleProgress {
  const { doneThrough, isPaused, runs, spent, switchedAt } = merged(copyOf(schedule), copy);
  const progress = {
    ...passing(schedule.progress, doneThrough),
    runs,
    switchedAt,
    spent: spent.slice(-MAX_SPENT_SLOTS),
  };
  if (isPaused) return { ...progress, status: 'paused', upcoming: null, wakeAt: null };
  return progress.status === 'paused' ? { ...progress, status: 'active' } : progress;
}

/** An upcoming run stays even if this region is off duty, since it may be back on by then. `fireRun` decides. */
function goOn(
  state: State,
  before: Schedule,
  progress: ScheduleProgress,
  when: DecisionContext,
): Decision {
  const { status, upcoming, wakeAt } = progress;
  const former = status === 'paused' ? upcomingRunOf(state, before) : undefined;
  const isIdle = status !== 'paused' && upcoming === null && wakeAt === null;
  const next = isIdle
    ? plan(state, takenOver(state, { ...before, progress }, when), when)
    : { progress, events: former ? cancelEvents(former) : [] };
  const hasChanged =
    progress !== before.progress ||
    next.events.length > 0 ||
    next.progress.status !== status ||
    next.progress.wakeAt !== wakeAt;
  return hasChanged ? { events: [...next.events, advanced(before, next.progress)] } : NOTHING;
}

/** To `catchUp`, the time for which the last region was silent is an outage. */
function takenOver(state: State, schedule: Schedule, when: DecisionContext): Schedule {
  if (isOffDuty(schedule, when) || waitsForLastRun(state, schedule)) return schedule;
  const outageMs = when.regions.longestSilenceMs(schedule.definition.regions ?? []);
  const progress = passing(schedule.progress, droppedThrough(schedule, outageMs, when));
  return { ...schedule, progress };
}
