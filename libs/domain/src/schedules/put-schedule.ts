import type { DecisionContext, Decision } from '../decision';
import type { Event } from '../events';
import { tombstoneKey } from '../row-keys';
import type { Trigger } from '../rows';
import { cancelEvents } from '../rules/cancel';
import { rowAt, type State } from '../state';
import type { ChangeSchedule, PutSchedule, ScheduleName } from './commands';
import { NO_SUCH_SCHEDULE, summaryOf } from './outcomes';
import { passing, plan } from './plan';
import { scheduleAt, upcomingRunOf } from './runs';
import type { Schedule, ScheduleDefinition, ScheduleProgress } from './schedule';

/** A request with no owner keeps the label, or the file that made the schedule could no longer prune it. */
export function putSchedule(state: State, command: PutSchedule, when: DecisionContext): Decision {
  const owner = command.definition.owner ?? scheduleAt(state, command)?.definition.owner ?? null;
  return define(state, { ...command, definition: { ...command.definition, owner } }, when);
}

function define(state: State, command: PutSchedule, when: DecisionContext): Decision {
  const { caller, name, definition } = command;
  const before = scheduleAt(state, command);
  if (before?.definition.fingerprint === definition.fingerprint) {
    return { events: [], verdict: summaryOf('ScheduleUnchanged', before) };
  }

  // The active region would go on firing until it heard that it is no longer first.
  const region = when.regions.otherActive(before?.definition.regions ?? []);
  if (region !== undefined && when.regions.otherActive(definition.regions ?? []) !== region) {
    return { events: [], verdict: { type: 'ScheduleRunsElsewhere' } };
  }

  // Slots count from when the request was accepted, however long that then waited in the inbox.
  const at = Math.min(command.acceptedAt, when.now);
  const progress = before ? carriedOver(before, definition, at) : startingAt(state, command, at);
  const goneAt = before
    ? null
    : (rowAt(state, 'Tombstone', tombstoneKey(caller, name))?.goneAt ?? null);
  const sharesName = definition.regions !== null || goneAt !== null || progress.switchedAt > 0;
  // Regions keep the definition with the latest time, so this must be later than the last, whatever the clocks say.
  const updatedAt = sharesName ? Math.max(at, (before?.updatedAt ?? goneAt ?? 0) + 1) : at;
  const isNewlyShared = sharesName && !before?.definition.regions;
  const unplanned: Schedule = {
    type: 'Schedule',
    caller,
    name,
    definition,
    createdAt: before?.createdAt ?? at,
    updatedAt,
    progress: isNewlyShared ? { ...progress, switchedAt: updatedAt } : progress,
  };
  const { events, schedule } = redefined(state, before, unplanned, when);
  return { events, verdict: summaryOf(before ? 'ScheduleChanged' : 'ScheduleCreated', schedule) };
}

/** Plans a schedule with a new definition. Its run takes the place of the upcoming one. */
export function redefined(
  state: State,
  before: Schedule | undefined,
  unplanned: Schedule,
  when: DecisionContext,
): { events: Event[]; schedule: Schedule } {
  const former = upcomingRunOf(state, before);
  const { progress, events } =
    unplanned.progress.status === 'paused'
      ? { progress: unplanned.progress, events: [] }
      : plan(state, unplanned, when, former && before?.progress.upcoming);
  const schedule = { ...unplanned, progress };
  return {
    events: [{ type: 'ScheduleDefined', schedule }, ...inPlaceOf(former, events)],
    schedule,
  };
}

export function changeSchedule(
  state: State,
  command: ChangeSchedule,
  when: DecisionContext,
): Decision {
  const fingerprint = scheduleAt(state, command)?.definition.fingerprint;
  if (fingerprint === undefined) return NO_SUCH_SCHEDULE;
  if (fingerprint !== command.replaces)
    return { events: [], verdict: { type: 'ScheduleOutdated' } };
  return define(state, { ...command, type: 'PutSchedule' }, when);
}

/** A schedule of this name may have run slots while its delete and this PUT were on their way. */
export function startingAt(
  state: State,
  { caller, name }: ScheduleName,
  at: number,
): ScheduleProgress {
  const tombstone = rowAt(state, 'Tombstone', tombstoneKey(caller, name));
  const doneThrough = Math.max(at, tombstone?.doneThrough ?? at);
  const unplanned = { upcoming: null, wakeAt: null };
  return {
    status: 'active',
    ...unplanned,
    doneThrough,
    spent: [],
    runs: 0,
    lastRunId: null,
    switchedAt: 0,
  };
}

/** A slot that is overdue is still owed, unless the slots themselves have changed. */
export function carriedOver(
  before: Schedule,
  after: ScheduleDefinition,
  at: number,
): ScheduleProgress {
  const { definition, progress } = before;
  const goesOn = progress.status === 'active' && timingOf(definition) === timingOf(after);
  return goesOn ? progress : passing(progress, at);
}

function timingOf({ recurrence, startAt }: ScheduleDefinition): string {
  const parts =
    recurrence.type === 'Cron'
      ? [recurrence.expression, recurrence.timezone, recurrence.dialect ?? 'debian']
      : [recurrence.everyMs];
  return [startAt, ...parts].join(' ');
}

function inPlaceOf(former: Trigger | undefined, events: Event[]): Event[] {
  if (!former) return events;
  const [run] = events;
  if (run?.type !== 'TriggerRegistered' || run.triggerId !== former.triggerId) {
    return [...cancelEvents(former), ...events];
  }
  const nextAttemptAt = run.registration.fireAt;
  return [{ ...run, type: 'TriggerUpdated', nextAttemptAt, isReplacement: false }];
}
