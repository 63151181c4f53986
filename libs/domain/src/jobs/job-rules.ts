import type { AdvanceJob } from '../commands';
import { type Circumstances, type Decision, NOTHING } from '../decision';
import { jobBoardKey, jobKey, keyOf } from '../row-keys';
import { rowAt, type State } from '../state';
import type { Registration } from '../trigger';
import { type Job, MAX_RUNNING_JOBS } from './job';
import { kindOf } from './kinds';

export function startJob(
  state: State,
  { caller, jobId, task }: Pick<Job, 'caller' | 'jobId' | 'task'>,
  { now }: Circumstances,
): Decision {
  if (state.get(jobKey(caller, jobId))) return NOTHING;
  const { started = 0, running = 0 } = rowAt(state, 'JobBoard', jobBoardKey(caller)) ?? {};
  if (running >= MAX_RUNNING_JOBS) return { events: [], verdict: { type: 'TooManyJobs' } };

  const cursor = { at: 0, key: '' };
  const job = { caller, jobId, number: started + 1, startedAt: now, endedAt: null, cursor, task };
  return { events: [{ type: 'JobStarted', job }] };
}

export function advanceJob(state: State, command: AdvanceJob, { now }: Circumstances): Decision {
  const before = rowAt(state, 'Job', command.key);
  if (before?.endedAt !== null) return NOTHING;

  const kind = kindOf(before);
  const { events, task } = kind.takePage(state, before, command.entries);
  const { at, key } = command.entries.at(-1) ?? before.cursor;
  const job = { ...before, task, cursor: { at, key } };
  if (!command.isLastPage) return { events: [...events, { type: 'JobAdvanced', job }] };

  events.push({ type: 'JobEnded', job: { ...job, endedAt: now } });
  for (const held of kind.rowsHeldBy(job)) {
    if (rowAt(state, held.type, keyOf(held))?.jobId !== job.jobId) continue;
    events.push({ type: 'RowForgotten', key: keyOf(held) });
  }
  return { events };
}

/** The `jobsBefore` of a trigger that takes this registration now. With no tags it costs no read. */
export function jobsSoFar(state: State, { caller, tags }: Registration): number {
  if (tags.length === 0) return 0;
  return rowAt(state, 'JobBoard', jobBoardKey(caller))?.started ?? 0;
}
