import type { DecisionContext } from '../decision';
import type { Event } from '../events';
import { isAwaitedRun } from '../rows';
import { registeredBy } from '../rules/register';
import { type State, triggerAt } from '../state';
import { slotToPlan } from './catch-up';
import { idOfGlobalRun, isOffDuty, lastRunOf, newRunId, registrationOfRun } from './runs';
import type { Schedule, ScheduleProgress, UpcomingRun } from './schedule';
import { slotAfter } from './slots';
import { purgeEvents } from '../rules/purge';

/** A schedule has one spent slot ahead of it, and one more for each time that it was changed since. */
export const MAX_SPENT_SLOTS = 20;

export interface Plan {
  readonly progress: ScheduleProgress;
  /** The registration of the upcoming run, if there is to be one yet. */
  readonly events: Event[];
}

/**
 * What an active schedule does next, whatever upcoming run it had. If `former` was for the same slot,
 * the new run takes its id.
 */
export function plan(
  state: State,
  schedule: Schedule,
  when: DecisionContext,
  former?: UpcomingRun | null,
): Plan {
  const { runs, lastRunId, switchedAt } = schedule.progress;
  const { slotAt, doneThrough, spent } = nextSlotOf(schedule, when);
  const idle: ScheduleProgress = {
    status: 'active',
    upcoming: null,
    wakeAt: null,
    doneThrough,
    spent,
    runs,
    lastRunId,
    switchedAt,
  };
  if (slotAt === null) return { progress: { ...idle, status: 'finished' }, events: [] };
  if (spent.includes(slotAt)) return { progress: { ...idle, wakeAt: slotAt }, events: [] };
  if (waitsForLastRun(state, schedule) || isOffDuty(schedule, when))
    return { progress: idle, events: [] };

  const triggerId = idOfRun(schedule, slotAt, when, former);
  const fireAt = slotAt + jitterMsAt(schedule, slotAt, when);
  const registration = registrationOfRun(schedule, { slotAt, cause: 'slot' }, fireAt, when.now);
  return {
    progress: { ...idle, upcoming: { triggerId, slotAt, fireAt } },
    events: [
      ...(triggerId === former?.triggerId ? [] : clearing(state, schedule, triggerId)),
      registeredBy(state, { triggerId, registration }),
    ],
  };
}

function idOfRun(
  schedule: Schedule,
  slotAt: number,
  when: DecisionContext,
  former?: UpcomingRun | null,
): string {
  if (schedule.definition.regions) return idOfGlobalRun(schedule, slotAt, when);
  return former?.slotAt === slotAt ? former.triggerId : newRunId(schedule, when);
}

/** An earlier run for a global schedule's slot may have been cancelled, as by a pause. It has the id that is needed now. */
function clearing(state: State, { definition }: Schedule, triggerId: string): Event[] {
  const earlier = definition.regions && triggerAt(state, triggerId);
  return earlier ? purgeEvents(state, earlier) : [];
}

export function waitsForLastRun(state: State, schedule: Schedule): boolean {
  return schedule.definition.overlap === 'queue' && isAwaitedRun(lastRunOf(state, schedule));
}

export function passing(progress: ScheduleProgress, moment: number): ScheduleProgress {
  return { ...progress, doneThrough: Math.max(progress.doneThrough, moment) };
}

/**
 * Marks a slot as used up, and has the schedule sleep until that slot's time. If it planned the
 * next run at once, a cancel by tag that is sent twice would cancel two slots.
 */
export function spending(
  progress: ScheduleProgress,
  slotAt: number,
  now: number,
): ScheduleProgress {
  const asleep = { ...progress, upcoming: null, wakeAt: slotAt };
  if (slotAt <= now) return passing(asleep, slotAt);
  return { ...asleep, spent: [...progress.spent, slotAt].slice(-MAX_SPENT_SLOTS) };
}

function nextSlotOf(
  schedule: Schedule,
  when: DecisionContext,
): Pick<ScheduleProgress, 'doneThrough' | 'spent'> & { slotAt: number | null } {
  const { spent, runs } = schedule.progress;
  let { doneThrough } = schedule.progress;
  const hasRunsLeft = runs < (schedule.definition.maxRuns ?? Infinity);
  let slotAt = hasRunsLeft ? slotToPlan(schedule, doneThrough, when) : null;
  while (slotAt !== null && slotAt <= when.now && spent.includes(slotAt)) {
    doneThrough = slotAt;
    slotAt = slotToPlan(schedule, doneThrough, when);
  }
  return { slotAt, doneThrough, spent: spent.filter((at) => at > doneThrough) };
}

/** Jitter never delays a run past the next slot, since that has no run until this one fires. */
function jitterMsAt(schedule: Schedule, slotAt: number, when: DecisionContext): number {
  const { jitterMs } = schedule.definition.template;
  if (jitterMs === 0) return 0;
  const gapMs = (slotAfter(schedule, slotAt, when.calendar) ?? Infinity) - slotAt;
  return Math.floor(when.random() * Math.min(jitterMs, gapMs));
}
