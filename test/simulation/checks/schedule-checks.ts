import { MAX_BACKFILL_RUNS, type ScheduleInput } from '@tocsin/domain';
import { describeItem } from '../describe';
import type { Evidence } from './evidence';
import { isSame } from './same';
import { beatsOf, isNamed, mustTurn, type Term } from './terms';

export function* scheduleRequestsCountOnce(evidence: Evidence): Iterable<string> {
  const { ledgers, requests, world } = evidence;
  for (const { call, found, input, turn } of requests) {
    if (!('name' in input)) continue;
    if (mustTurn(input, found) && !turn) yield `${describeItem(input)} had no effect`;
    const due = verdictsFor(input, found);
    if (due.includes('ScheduleUnchanged')) world.count('schedule put unchanged');
    if (turn?.type === 'ResumeSchedule') world.count('schedule resumed');
    const told = call?.answer?.result.type ?? 'Undecided';
    if (![...due, 'Undecided', 'Unavailable'].includes(told)) {
      yield `${describeItem(input)} was answered ${told}, and not ${due.join(' or ')}`;
    }
  }
  const claimed = new Set(requests.map(({ turn }) => turn));
  for (const turn of ledgers.flatMap(({ turns }) => turns).filter((one) => !claimed.has(one))) {
    yield `frame ${turn.frame} has a ${turn.type} of ${turn.name} that nobody asked for`;
  }
}

function verdictsFor(input: ScheduleInput, found: Term | undefined): string[] {
  if (!found) return [input.type === 'PutSchedule' ? 'ScheduleCreated' : 'ScheduleNotFound'];
  return {
    PutSchedule: [mustTurn(input, found) ? 'ScheduleChanged' : 'ScheduleUnchanged'],
    ChangeSchedule: [],
    PauseSchedule: ['SchedulePaused'],
    ResumeSchedule: ['ScheduleResumed'],
    RunSchedule: ['RunStarted'],
    DeleteSchedule: ['ScheduleDeleted'],
    BackfillSchedule: ['Backfilled', 'BackfillTooLarge'],
  }[input.type];
}

/** None is made once its schedule is deleted, and each has what the schedule had then. */
export function* runsAreInherited({ runs }: Evidence): Iterable<string> {
  for (const { triggerId, ledgerEvents, term, use, cause } of runs) {
    if (!term) yield `${triggerId} is a run of no schedule`;
    const registration = (cause === 'slot' ? use : ledgerEvents[0])?.after?.registration;
    if (!term || !registration) continue;
    const { jitterMs, expiresAfterMs, ...inherited } = term.definition.template;
    const { fireAt, schedule } = registration;
    const lateMs =
      cause === 'backfill' || schedule?.cause === 'moved' ? 0 : fireAt - (schedule?.slotAt ?? NaN);
    const expiry = { expiresAt: expiresAfterMs === null ? null : fireAt + expiresAfterMs };
    if (!isSame(registration, { ...registration, ...inherited, ...expiry })) {
      yield `${triggerId} does not have what its schedule gives its runs`;
    }
    if (!(lateMs >= 0 && lateMs <= jitterMs)) yield `${triggerId} is ${lateMs} ms off its slot`;
  }
}

export function* runNowMakesOneRun({ requests, runs, world }: Evidence): Iterable<string> {
  const asked = requests.flatMap(({ found, input }) =>
    found && input.type === 'RunSchedule' ? input.triggerId : [],
  );
  const made = runs.filter(({ cause }) => cause === 'manual').map(({ triggerId }) => triggerId);
  if (asked.length > 0) world.count('schedule run by hand');
  if (!isSame(asked.sort(), made.sort()))
    yield `runs ${asked.join()} were asked for, and not ${made.join()}`;
}

/** That a delete stops the runs that it finds is checked as for any cancel. */
export function* scheduleJobsFinish(evidence: Evidence): Iterable<string> {
  const { requests, runs, world } = evidence;
  for (const { call, cancels, found, frame, input, ledger } of requests) {
    if (!('name' in input && 'jobId' in input)) continue;
    const name = describeItem(input);
    const { starts = [], end } = ledger.jobs.get(input.jobId) ?? {};
    const [start] = starts;
    if (starts.length !== (found ? 1 : 0) || (start && (start.frame !== frame || !end))) {
      yield `${name} started ${starts.length} jobs, ${end ? 'which' : 'and none'} ended`;
    }
    if (cancels.length > 0) world.count('delete cancelled a run');
    if (!found || !start || end?.task.type !== 'Backfill' || !('range' in input)) continue;

    if (end.takeoverAt > start.takeoverAt) world.count('backfill outlived its owner');
    const { from, to } = input.range;
    const made = runs
      .filter((run) => isNamed(run, input) && run.slotAt >= from && run.slotAt <= to)
      .map(({ slotAt }) => slotAt);
    if (new Set(made).size < made.length) yield `${name} made two runs for a slot`;
    const result = call?.answer?.result;
    if (result?.type === 'Backfilled' && result.runs !== made.length) {
      yield `${name} made ${made.length} runs, and was answered ${result.runs}`;
    }
    if (found.end && found.end.order < end.order) {
      world.count('schedule changed during a backfill');
      continue;
    }
    const slots = beatsOf(found, from, to);
    const isTooLarge = slots.length > MAX_BACKFILL_RUNS;
    world.count(isTooLarge ? 'backfill too large' : 'backfill finished');
    const isRefused = end.task.stage === 'too_large';
    if (isRefused !== isTooLarge || !isSame(made, isTooLarge ? [] : slots)) {
      yield `${name} has ${slots.length} slots, and made runs for [${made.join()}]`;
    }
  }
}
