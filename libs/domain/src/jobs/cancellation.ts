import { entryOnList } from '../indexes';
import type { Event } from '../events';
import { jobBoardKey, jobKey, keyOf, runsKey, tagKey } from '../row-keys';
import { hasEnded, isCancellable, type Trigger } from '../rows';
import { cancelEvents } from '../rules/cancel';
import { rowAt, type State, triggerAt } from '../state';
import type { Cancellation, Job, JobKind, RunBlock, TagBlock, TagCancellation } from './job';

export function newTagCancellation(tag: string): TagCancellation {
  return { type: 'TagCancellation', tag, cancelled: 0, inFlight: 0 };
}

/** A cancel for each trigger that had the tag, or was a run of the schedule, when the job started. */
export const cancellation: JobKind<Cancellation> = {
  rangeOf: (job) => ({
    after: entryOnList(keyOf(blockOf(job)), job.cursor.at, job.cursor.key),
    beforeAt: job.number,
  }),

  blocksOf: (job) => [blockOf(job)],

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
 * Cancels a trigger now, if a job would do so on reaching it, and counts it for that job.
 *
 * A trigger in flight is left for the job's cursor, so that it is counted only once. If its attempt
 * ends before the cursor gets there, it is either delivered and not counted, or cancelled and
 * counted as that.
 */
export function cancelAheadOfJob(state: State, trigger: Trigger | undefined): Event[] | undefined {
  const job = trigger && jobThatWillCancel(state, trigger);
  if (!job) return undefined;
  const task = { ...job.task, cancelled: job.task.cancelled + 1 };
  return [...cancelEvents(trigger), { type: 'JobAdvanced', job: { ...job, task } }];
}

export function jobThatWillCancel(state: State, trigger: Trigger): Job<Cancellation> | undefined {
  const { caller, tags, schedule } = trigger.registration;
  if ((tags.length === 0 && !schedule) || !isCancellable(trigger)) return undefined;
  if (!rowAt(state, 'JobBoard', jobBoardKey(caller))?.running) return undefined;

  const blocks: (TagBlock | RunBlock | undefined)[] = tags.map((tag) =>
    rowAt(state, 'TagBlock', tagKey(caller, tag)),
  );
  if (schedule) blocks.push(rowAt(state, 'RunBlock', runsKey(caller, schedule.name)));
  for (const block of blocks) {
    const job = block && rowAt(state, 'Job', jobKey(caller, block.jobId));
    if (job && isCancellation(job) && covers(job, trigger)) return job;
  }
  return undefined;
}

const isCancellation = (job: Job): job is Job<Cancellation> =>
  job.task.type === 'TagCancellation' || job.task.type === 'RunCancellation';

/** The block's key is also the name of the list in the `tag` index that the job reads. */
function blockOf({ caller, jobId, task }: Job<Cancellation>): TagBlock | RunBlock {
  return task.type === 'TagCancellation'
    ? { type: 'TagBlock', caller, tag: task.tag, jobId }
    : { type: 'RunBlock', caller, name: task.name, jobId };
}

function covers({ number, task }: Job<Cancellation>, trigger: Trigger): boolean {
  if (trigger.jobsBefore >= number) return false;
  const { tags, schedule } = trigger.registration;
  return task.type === 'TagCancellation'
    ? tags.includes(task.tag)
    : schedule?.name === task.name && !hasEnded(trigger);
}
