import { waitsAt } from './indexes';
import type { TimerCommand, Command } from './commands';
import { type DecisionContext, type Decision, NOTHING } from './decision';
import { stateAfter } from './evolve';
import { cancelAheadOfJob, newTagCancellation } from './jobs/cancellation';
import { advanceJob, startJob } from './jobs/job-rules';
import { isUpcoming, type Trigger } from './rows';
import { addToNotice } from './rules/add-to-notice';
import { cancel } from './rules/cancel';
import { fire } from './rules/fire';
import { forget } from './rules/forget';
import { abandon, expire } from './rules/give-up';
import { importRow } from './rules/import-row';
import { recordAttempt } from './rules/record-attempt';
import { register } from './rules/register';
import { expireLease, handBack } from './rules/release-lease';
import { replay } from './rules/replay';
import { update } from './rules/update';
import { upsert } from './rules/upsert';
import { extendLease, finishLease, releaseLease } from './rules/worker-leases';
import { backfillSchedule } from './schedules/backfill-schedule';
import { deleteSchedule } from './schedules/delete-schedule';
import { fireRun } from './schedules/fire-run';
import { withFollowUps } from './schedules/follow-up';
import { pauseSchedule, resumeSchedule } from './schedules/pause-schedule';
import { changeSchedule, putSchedule } from './schedules/put-schedule';
import { runSchedule } from './schedules/run-schedule';
import { scheduleAt, upcomingRunOf } from './schedules/runs';
import { wakeSchedule } from './schedules/wake-schedule';
import { latestOfKey, lookUp, rowAt, type State, triggerAt } from './state';
import { byId } from './trigger';
import { syncSchedule } from './regions/sync-schedule';

/**
 * The events and the verdict that a command leads to. It changes nothing, so it can be asked twice.
 *
 * A cancel job takes effect from its start. If the command is about a trigger that such a job has
 * yet to reach, that trigger is cancelled first, and the rule sees it as cancelled. So no rule has
 * to know of jobs.
 */
export function decide(state: State, command: Command, when: DecisionContext): Decision {
  const trigger = triggerOf(state, command);
  const cancels = cancelAheadOfJob(state, trigger);
  if (!cancels) {
    return hasMovedOn(trigger, command) ? NOTHING : ruleOn(trigger, state, command, when);
  }

  const owed = withFollowUps(state, [trigger], cancels, when.now);
  const decision = rule(stateAfter(state, owed, when.now), command, when);
  return { ...decision, events: [...owed, ...decision.events] };
}

/** Applies the rule, and adds what follows for the trigger's schedule, so that no rule has to. */
function ruleOn(
  trigger: Trigger | undefined,
  state: State,
  command: Command,
  when: DecisionContext,
): Decision {
  if (!trigger?.registration.schedule || 'name' in command || command.type === 'SyncSchedule')
    return rule(state, command, when);
  if (command.type === 'FireTrigger' && isUpcoming(trigger)) {
    return fireRun(state, trigger, command, when);
  }
  const decision = rule(state, command, when);
  return { ...decision, events: withFollowUps(state, [trigger], decision.events, when.now) };
}

function rule(state: State, command: Command, when: DecisionContext): Decision {
  switch (command.type) {
    case 'RegisterTrigger':
      return register(state, command, when);
    case 'UpsertTrigger':
      return upsert(state, command, when);
    case 'UpdateTrigger':
      return update(state, command);
    case 'CancelTrigger':
      return cancel(state, command);
    case 'ReplayTrigger':
      return replay(state, command, when);
    case 'CancelTag':
      return startJob(state, { ...command, task: newTagCancellation(command.tag) }, when);
    case 'StartBulkChange':
      return startJob(state, command, when);
    case 'AddToNotice':
      return addToNotice(state, command, when);
    case 'AdvanceJob':
      return advanceJob(state, command, when);
    case 'FireTrigger':
      return fire(state, command, when);
    case 'RecordAttempt':
      return recordAttempt(state, command, when);
    case 'HandBack':
      return handBack(state, command, when);
    case 'ExpireLease':
      return expireLease(state, command, when);
    case 'FinishLease':
      return finishLease(state, command, when);
    case 'ReleaseLease':
      return releaseLease(state, command, when);
    case 'ExtendLease':
      return extendLease(state, command);
    case 'ExpireTrigger':
      return expire(state, command.key, when);
    case 'AbandonTrigger':
      return abandon(state, command.key, when);
    case 'ForgetRow':
      return forget(state, command.key, when);
    case 'ImportRow':
      return importRow(state, command, when);
    case 'PutSchedule':
      return putSchedule(state, command, when);
    case 'ChangeSchedule':
      return changeSchedule(state, command, when);
    case 'PauseSchedule':
      return pauseSchedule(state, command, when);
    case 'ResumeSchedule':
      return resumeSchedule(state, command, when);
    case 'RunSchedule':
      return runSchedule(state, command, when);
    case 'DeleteSchedule':
      return deleteSchedule(state, command, when);
    case 'BackfillSchedule':
      return backfillSchedule(state, command, when);
    case 'SyncSchedule':
      return syncSchedule(state, command, when);
    case 'WakeSchedule':
      return wakeSchedule(state, command.key, when);
  }
}

/** The existing trigger that a command's outcome depends on. */
function triggerOf(state: State, command: Command): Trigger | undefined {
  switch (command.type) {
    case 'RegisterTrigger':
    case 'UpsertTrigger':
      return latestOfKey(state, command.registration.caller, command.registration.key);
    case 'ImportRow': {
      const { row } = command;
      if (row.type !== 'Trigger') return undefined;
      return latestOfKey(state, row.registration.caller, row.registration.key);
    }
    case 'UpdateTrigger':
    case 'CancelTrigger':
    case 'ReplayTrigger': {
      const ref = 'ref' in command ? command.ref : byId(command.triggerId);
      const found = lookUp(state, command.caller, ref);
      return found?.type === 'Trigger' ? found : undefined;
    }
    case 'RecordAttempt':
    case 'HandBack':
    case 'FinishLease':
    case 'ReleaseLease':
    case 'ExtendLease':
      return triggerAt(state, command.triggerId);
    case 'PutSchedule':
    case 'ChangeSchedule':
    case 'PauseSchedule':
    case 'DeleteSchedule':
      return upcomingRunOf(state, scheduleAt(state, command));
    case 'SyncSchedule':
      return upcomingRunOf(state, rowAt(state, 'Schedule', command.key));
    case 'ResumeSchedule':
    case 'RunSchedule':
    case 'BackfillSchedule':
    case 'CancelTag':
    case 'StartBulkChange':
    case 'AddToNotice':
    case 'AdvanceJob':
      return undefined;
    default:
      return triggerAt(state, command.key);
  }
}

function hasMovedOn(trigger: Trigger | undefined, command: Command): boolean {
  const { from } = command as Partial<TimerCommand>;
  return from !== undefined && !(trigger && waitsAt(trigger, from));
}
