import type { TimerCommand } from '../commands';
import { type DecisionContext, type Decision, NOTHING } from '../decision';
import { type Event, subjectOf } from '../events';
import { isUnfinishedSlotRun, type Trigger } from '../rows';
import { cancelEvents } from '../rules/cancel';
import { attemptOn } from '../rules/fire';
import type { State } from '../state';
import { slotToFire } from './catch-up';
import { advanced } from './outcomes';
import { passing, plan } from './plan';
import { isOffDuty, lastRunOf, registrationOfRun, scheduleOf } from './runs';
import type { Schedule, ScheduleProgress } from './schedule';

/** An upcoming run's turn has come. The policies decide whether it fires, and the next is planned. */
export function fireRun(
  state: State,
  run: Trigger,
  command: TimerCommand,
  when: DecisionContext,
): Decision {
  const { now } = when;
  if (run.statusAt > now) return NOTHING;
  const schedule = scheduleOf(state, run);
  const upcoming = schedule?.progress.upcoming;
  if (!schedule || upcoming?.triggerId !== run.triggerId)
    return { events: [attemptOn(run, now, command)] };

  const goOn = (events: Event[], progress: ScheduleProgress): Decision => {
    const next = plan(state, { ...schedule, progress }, when);
    return { events: [...events, ...next.events, advanced(schedule, next.progress)] };
  };
  // Another region has run this slot, or is to.
  if (
    isOffDuty(schedule, when) ||
    (schedule.definition.regions && upcoming.slotAt <= schedule.progress.doneThrough)
  ) {
    return goOn(cancelEvents(run), schedule.progress);
  }
  const slotAt = slotToFire(schedule, upcoming, command.heldMs ?? 0, when);
  if (slotAt === null) {
    const missed: Event = { type: 'TriggerExpired', ...subjectOf(run), failure: null };
    return goOn([missed], passing(schedule.progress, now));
  }
  if (schedule.progress.spent.includes(slotAt) || wouldOverlap(state, schedule, slotAt)) {
    return goOn(cancelEvents(run), passing(schedule.progress, slotAt));
  }
  if (slotAt !== upcoming.slotAt) {
    // The id of a global schedule's run stands for its slot, so a later slot needs a run of its own.
    if (schedule.definition.regions)
      return goOn(cancelEvents(run), passing(schedule.progress, slotAt - 1));
    return fireForLaterSlot(schedule, run, slotAt, now, command);
  }
  const attempt = attemptOn(run, now, command);
  return goOn([attempt], progressAfter(schedule, attempt, slotAt));
}

function wouldOverlap(state: State, schedule: Schedule, slotAt: number): boolean {
  const last = schedule.definition.overlap === 'skip' ? lastRunOf(state, schedule) : undefined;
  return isUnfinishedSlotRun(last) || (last !== undefined && wasWithWorkerAt(last, slotAt));
}

/** A pulled run has its turn only when a worker asks, which may be just after that worker's last job. */
function wasWithWorkerAt({ registration, statusAt }: Trigger, slotAt: number): boolean {
  const { delivery, schedule } = registration;
  return delivery.target.type === 'Pull' && schedule?.cause === 'slot' && statusAt > slotAt;
}

/**
 * Fires the upcoming run for a later slot than it was planned for. A new run would go to the back
 * of the lane, and might be overtaken again. The next run is planned in a later frame, since this
 * frame has the payload twice already.
 */
function fireForLaterSlot(
  schedule: Schedule,
  run: Trigger,
  slotAt: number,
  now: number,
  command: TimerCommand,
): Decision {
  const { triggerId, jobsBefore } = run;
  // A PATCH of the run may have changed these two.
  const { delivery, priority } = run.registration;
  const planned = registrationOfRun(schedule, { slotAt, cause: 'slot' }, slotAt, now);
  const registration = { ...planned, delivery, priority };
  const update = { triggerId, registration, jobsBefore, nextAttemptAt: slotAt };
  const attempt = attemptOn({ ...run, registration, statusAt: slotAt }, now, command);
  const progress = { ...progressAfter(schedule, attempt, slotAt), upcoming: null, wakeAt: now };
  return {
    events: [
      { type: 'TriggerUpdated', ...update, isReplacement: false },
      attempt,
      advanced(schedule, progress),
    ],
  };
}

function progressAfter({ progress }: Schedule, attempt: Event, slotAt: number): ScheduleProgress {
  const passed = passing(progress, slotAt);
  if (attempt.type !== 'TriggerFired') return passed;
  return { ...passed, runs: progress.runs + 1, lastRunId: attempt.triggerId };
}
