import type { DecisionContext } from '../decision';
import type { Event } from '../events';
import { type CancelFilter, registrationMeets } from '../matching';
import { scheduleKey } from '../row-keys';
import { isCancellable, type Row, type Trigger } from '../rows';
import { cancelEvents } from '../rules/cancel';
import type { Schedule } from '../schedules/schedule';
import type { Delivery } from '../trigger';
import { ID_PREFIX } from '../trigger-id';
import type { BulkChange, FilterCancellation, Job, JobKind, Retarget } from './job';
import { NOTICE_QUEUE } from '../notices';

const FINGERPRINT_BYTES = 16;

export function newRetarget(from: string, to: string, isDryRun: boolean): Retarget {
  return { type: 'Retarget', from, to, isDryRun, examined: 0, triggers: 0, schedules: 0 };
}

export function newFilterCancellation(filter: CancelFilter, isDryRun: boolean): FilterCancellation {
  return { type: 'FilterCancellation', filter, isDryRun, examined: 0, cancelled: 0, inFlight: 0 };
}

export const isBulkChange = (job: Job): job is Job<BulkChange> => 'examined' in job.task;

/**
 * The beginnings of the keys that the job goes through, in order. Schedules come first, so that none
 * makes a run for the old URL behind the cursor.
 */
export function keyPrefixesOf({ caller, task }: Job<BulkChange>): string[] {
  return task.type === 'Retarget' ? [scheduleKey(caller, ''), ID_PREFIX] : [ID_PREFIX];
}

/** Whether the job would change the row, or count it. */
export function concerns(job: Job<BulkChange>, row: Row, when: DecisionContext): boolean {
  return stepOn(job.caller, job.task, row, when) !== undefined;
}

export const bulkChange: JobKind<BulkChange> = {
  rangeOf: () => undefined,
  blocksOf: () => [],

  takePage(state, job, entries, when) {
    const events: Event[] = [];
    let { task } = job;
    for (const { key } of entries) {
      const row = state.get(key);
      const step = row && stepOn(job.caller, task, row, when);
      if (!step) continue;
      task = step.task;
      if (!task.isDryRun) events.push(...step.events);
    }
    return { events, task };
  },
};

/** What a job does to one row, and its task with that row counted. */
interface Step {
  readonly events: Event[];
  readonly task: BulkChange;
}

function stepOn(
  caller: string,
  task: BulkChange,
  row: Row,
  when: DecisionContext,
): Step | undefined {
  if (row.type === 'Schedule' && task.type === 'Retarget') return retargetSchedule(task, row, when);
  if (row.type !== 'Trigger' || row.registration.caller !== caller) return undefined;
  if (!isCancellable(row) && row.status !== 'in_flight') return undefined;
  return task.type === 'Retarget' ? retargetTrigger(task, row, when) : cancel(task, row, when);
}

function cancel(
  task: FilterCancellation,
  trigger: Trigger,
  { urls }: DecisionContext,
): Step | undefined {
  const { filter, cancelled, inFlight } = task;
  const { registration, status } = trigger;
  // A pending trigger may be in an attempt just as the job passes, and would then be retried.
  const isAsked = [null, status, status === 'in_flight' && 'pending'].includes(filter.status);
  // A notice may tell of the very incident that is being cleared up.
  if (registration.queue === NOTICE_QUEUE && filter.queue === null) return undefined;
  if (!isAsked || !registrationMeets(registration, filter, urls)) return undefined;
  const count = status === 'in_flight' ? { inFlight: inFlight + 1 } : { cancelled: cancelled + 1 };
  return { events: cancelEvents(trigger), task: { ...task, ...count } };
}

/** An attempt that is under way goes on, and any retry goes to the new URL. */
function retargetTrigger(
  task: Retarget,
  trigger: Trigger,
  when: DecisionContext,
): Step | undefined {
  const { triggerId, registration, jobsBefore, status, statusAt } = trigger;
  const delivery = moved(registration.delivery, task, when);
  if (!delivery) return undefined;
  const updated: Event = {
    type: 'TriggerUpdated',
    triggerId,
    registration: { ...registration, delivery },
    jobsBefore,
    nextAttemptAt: status === 'pending' ? statusAt : null,
    isReplacement: false,
  };
  return { events: [updated], task: { ...task, triggers: task.triggers + 1 } };
}

/** It is no longer what any request asked for, so it gets a fingerprint that matches none. */
function retargetSchedule(
  task: Retarget,
  before: Schedule,
  when: DecisionContext,
): Step | undefined {
  const { template } = before.definition;
  const delivery = moved(template.delivery, task, when);
  if (!delivery) return undefined;
  const fingerprint = when.randomBytes(FINGERPRINT_BYTES).toString('base64url');
  const definition = { ...before.definition, template: { ...template, delivery }, fingerprint };
  return {
    events: [
      {
        type: 'ScheduleDefined',
        schedule: { ...before, definition, updatedAt: Math.max(when.now, before.updatedAt + 1) },
      },
    ],
    task: { ...task, schedules: task.schedules + 1 },
  };
}

function moved(
  delivery: Delivery,
  { from, to }: Retarget,
  { urls }: DecisionContext,
): Delivery | undefined {
  const { target } = delivery;
  if (target.type !== 'Webhook') return undefined;
  const url = urls.moved(target.url, from, to);
  return url === undefined ? undefined : { ...delivery, target: { ...target, url } };
}
