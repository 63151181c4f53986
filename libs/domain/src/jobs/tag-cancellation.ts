import { entryOnTag } from '../agenda';
import type { Event } from '../events';
import { jobBoardKey, jobKey, tagKey } from '../row-keys';
import { isCancellable, type Trigger } from '../rows';
import { cancelEvents } from '../rules/cancel';
import { rowAt, type State, triggerAt } from '../state';
import type { Job, JobKind, TagCancellation } from './job';

export function newTagCancellation(tag: string): TagCancellation {
  return { type: 'TagCancellation', tag, cancelled: 0, inFlight: 0 };
}

/** A cancel for each trigger that had the tag when the job started. */
export const tagCancellation: JobKind = {
  stretchOf: ({ caller, task, cursor, number }) => ({
    after: entryOnTag(caller, task.tag, cursor.at, cursor.key),
    beforeAt: number,
  }),

  rowsHeldBy: ({ caller, jobId, task }) => [{ type: 'TagBlock', caller, tag: task.tag, jobId }],

  takePage(state, job, entries) {
    const events: Event[] = [];
    let { cancelled, inFlight } = job.task;
    for (const { key } of entries) {
      const trigger = triggerAt(state, key);
      if (!trigger || !covers(job, trigger)) continue;
      events.push(...cancelEvents(trigger));
      if (isCancellable(trigger)) cancelled++;
      if (trigger.status === 'in_flight') inFlight++;
    }
    return { events, task: { ...job.task, cancelled, inFlight } };
  },
};

/**
 * Cancels a trigger out of turn, if a job would do so on reaching it. One that is in flight is left
 * for the job's cursor, which is what counts it only once.
 */
export function cancelAheadOfJob(state: State, trigger: Trigger | undefined): Event[] | undefined {
  const job = trigger && jobThatWillCancel(state, trigger);
  if (!job) return undefined;
  const task = { ...job.task, cancelled: job.task.cancelled + 1 };
  return [...cancelEvents(trigger), { type: 'JobAdvanced', job: { ...job, task } }];
}

export function jobThatWillCancel(state: State, trigger: Trigger): Job | undefined {
  const { caller, tags } = trigger.registration;
  if (tags.length === 0 || !isCancellable(trigger)) return undefined;
  if (!rowAt(state, 'JobBoard', jobBoardKey(caller))?.running) return undefined;

  for (const tag of tags) {
    const block = rowAt(state, 'TagBlock', tagKey(caller, tag));
    const job = block && rowAt(state, 'Job', jobKey(caller, block.jobId));
    if (job && covers(job, trigger)) return job;
  }
  return undefined;
}

function covers({ number, task }: Job, { jobsBefore, registration }: Trigger): boolean {
  return jobsBefore < number && registration.tags.includes(task.tag);
}
