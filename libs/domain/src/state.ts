import { jobBoardKey, keyHolderKey, reservationKey, writerKey } from './row-keys';
import {
  idempotencyScopeOf,
  type Rejection,
  type Reservation,
  type Row,
  type Trigger,
} from './rows';
import type { Registration, TriggerRef } from './trigger';

export interface State {
  get(key: string): Row | undefined;
}

export function rowAt<Type extends Row['type']>(
  state: State,
  type: Type,
  key: string,
): Extract<Row, { type: Type }> | undefined {
  const row = state.get(key);
  return row?.type === type ? (row as Extract<Row, { type: Type }>) : undefined;
}

export function triggerAt(state: State, triggerId: string): Trigger | undefined {
  return rowAt(state, 'Trigger', triggerId);
}

/** The row of the request that last took this registration's idempotency key. */
export function reservationOf(state: State, registration: Registration): Reservation | undefined {
  const { caller, idempotency } = registration;
  if (!idempotency) return undefined;
  const scope = idempotencyScopeOf(registration);
  return rowAt(state, 'Reservation', reservationKey(caller, scope, idempotency.key));
}

export function latestOfKey(state: State, caller: string, key: string | null): Trigger | undefined {
  const holder = key === null ? undefined : rowAt(state, 'KeyHolder', keyHolderKey(caller, key));
  return holder && triggerAt(state, holder.triggerId);
}

/** The row that a caller's id or key refers to. Another caller's id finds nothing. */
export function lookUp(
  state: State,
  caller: string,
  ref: TriggerRef,
): Trigger | Rejection | undefined {
  if (ref.type === 'ByKey') return latestOfKey(state, caller, ref.key);
  const named = state.get(ref.triggerId);
  const row = named?.type === 'Alias' ? state.get(named.originalId) : named;
  if (row?.type === 'Trigger' && row.registration.caller === caller) return row;
  if (row?.type === 'Rejection' && row.caller === caller) return row;
  return undefined;
}

/**
 * The `jobsBefore` of a trigger that is registered now. With no tag or schedule, no row is read.
 */
export function jobsSoFar(state: State, { caller, tags, schedule }: Registration): number {
  if (tags.length === 0 && !schedule) return 0;
  return rowAt(state, 'JobBoard', jobBoardKey(caller))?.started ?? 0;
}

/** A writer's inputs up to this sequence have been taken, and count for nothing if they come again. */
export function lastSequenceOf(state: State, writerId: string): number {
  return rowAt(state, 'Writer', writerKey(writerId))?.sequence ?? -1;
}
