import type { AdvanceJob } from '../commands';
import { type DecisionContext, type Decision, NOTHING } from '../decision';
import { jobBoardKey, jobKey, keyOf } from '../row-keys';
import { withFollowUps } from '../schedules/follow-up';
import { rowAt, type State, triggerAt } from '../state';
import { type Job, MAX_RUNNING_JOBS } from './job';
import { kindOf } from './kinds';

export function startJob(
  state: State,
  { caller, jobId, task }: Pick<Job, 'caller' | 'jobId' | 'task'>,
  { now }: DecisionContext,
): Decision {
  if (state.get(jobKey(caller, jobId))) return NOTHING;
  const { started = 0, running = 0 } = rowAt(state, 'JobBoard', jobBoardKey(caller)) ?? {};
  if (running >= MAX_RUNNING_JOBS) return { events: [], verdict: { type: 'TooManyJobs' } };

  const cursor = { at: 0, key: '' };
  const job = { caller, jobId, number: started + 1, startedAt: now, endedAt: null, cursor, task };
  return { events: [{ type: 'JobStarted', job }] };
}

export function advanceJob(state: State, command: AdvanceJob, when: DecisionContext): Decision {
  const before = rowAt(state, 'Job', command.key);
  if (before?.endedAt !== null) return NOTHING;

  const kind = kindOf(before);
  const { now } = when;
  const {
    task,
    isLast = command.isLastPage,
    ...page
  } = kind.takePage(state, before, command.entries, when);
  const triggers = command.entries.map(({ key }) => triggerAt(state, key));
  const events = [...withFollowUps(state, triggers, page.events, now)];
  const { scanned } = command;
  const { at, key } = scanned
    ? { at: 0, key: scanned.through }
    : (command.entries.at(-1) ?? before.cursor);
  const examined = scanned && 'examined' in task && { examined: task.examined + scanned.rows };
  const job = { ...before, task: { ...task, ...examined }, cursor: { at, key } };
  if (!isLast) return { events: [...events, { type: 'JobAdvanced', job }] };

  events.push({ type: 'JobEnded', job: { ...job, endedAt: now } });
  for (const block of kind.blocksOf(job)) {
    if (rowAt(state, block.type, keyOf(block))?.jobId !== job.jobId) continue;
    events.push({ type: 'RowForgotten', key: keyOf(block) });
  }
  return { events };
}
