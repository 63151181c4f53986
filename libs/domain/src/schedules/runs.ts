import type { DecisionContext } from '../decision';
import { scheduleKey } from '../row-keys';
import { isUpcoming, type Trigger } from '../rows';
import { rowAt, type State, triggerAt } from '../state';
import type { Registration, ScheduledRun } from '../trigger';
import { ID_ENTROPY_BYTES, idBeside, newTriggerId, shardOfKey } from '../trigger-id';
import type { ScheduleName } from './commands';
import type { Schedule } from './schedule';

export function scheduleAt(state: State, { caller, name }: ScheduleName): Schedule | undefined {
  return rowAt(state, 'Schedule', scheduleKey(caller, name));
}

export function scheduleOf(state: State, { registration }: Trigger): Schedule | undefined {
  const { caller, schedule } = registration;
  return schedule ? scheduleAt(state, { caller, name: schedule.name }) : undefined;
}

export function upcomingRunOf(state: State, schedule: Schedule | undefined): Trigger | undefined {
  const upcoming = schedule?.progress.upcoming;
  const run = upcoming ? triggerAt(state, upcoming.triggerId) : undefined;
  return run && isUpcoming(run) ? run : undefined;
}

export function lastRunOf(state: State, { progress }: Schedule): Trigger | undefined {
  return progress.lastRunId === null ? undefined : triggerAt(state, progress.lastRunId);
}

/** The shard is copied from an earlier run's id if there is one, which saves hashing the name. */
export function newRunId({ caller, name, progress }: Schedule, when: DecisionContext): string {
  const entropy = when.randomBytes(ID_ENTROPY_BYTES);
  const earlierId = progress.upcoming?.triggerId ?? progress.lastRunId;
  return earlierId === null
    ? newTriggerId(when.now, shardOfKey(caller, name), entropy)
    : idBeside(earlierId, when.now, entropy);
}

/** A global schedule's slot has one id in every region, so a receiver can drop the second of two runs. */
export function idOfGlobalRun(
  { caller, name }: Schedule,
  slotAt: number,
  { regions }: DecisionContext,
): string {
  return newTriggerId(
    slotAt,
    shardOfKey(caller, name),
    regions.hashOf(JSON.stringify([caller, name, slotAt])),
  );
}

export function isOffDuty({ definition }: Schedule, { regions }: DecisionContext): boolean {
  return definition.regions !== null && !regions.isOnDuty(definition.regions);
}

export function registrationOfRun(
  { caller, name, definition }: Schedule,
  { slotAt, cause }: Pick<ScheduledRun, 'slotAt' | 'cause'>,
  fireAt: number,
  now: number,
): Registration {
  const { queue, priority, delivery, retry, tags, expiresAfterMs } = definition.template;
  const holdsNext = cause === 'slot' && definition.overlap === 'queue';
  return {
    caller,
    acceptedAt: now,
    fireAt,
    expiresAt: expiresAfterMs === null ? null : fireAt + expiresAfterMs,
    queue,
    priority,
    delivery,
    retry,
    idempotency: null,
    key: null,
    tags,
    schedule: { name, slotAt, cause, holdsNext },
    traceparent: null,
    tracestate: null,
    precise: false,
  };
}
