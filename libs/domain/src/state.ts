import { type Rejection, reservationKey, type Row, type Trigger, writerKey } from './rows';
import type { Registration } from './trigger';

export interface State {
  get(key: string): Row | undefined;
}

export function triggerAt(state: State, triggerId: string): Trigger | undefined {
  const row = state.get(triggerId);
  return row?.type === 'Trigger' ? row : undefined;
}

/** The trigger that last took this registration's idempotency key. */
export function holderOf(state: State, { caller, idempotency }: Registration): Trigger | undefined {
  const row = idempotency && state.get(reservationKey(caller, idempotency.key));
  return row?.type === 'Reservation' ? triggerAt(state, row.triggerId) : undefined;
}

/** What an id means to a caller. Another caller's id means nothing. */
export function lookUp(
  state: State,
  caller: string,
  triggerId: string,
): Trigger | Rejection | undefined {
  const named = state.get(triggerId);
  const row = named?.type === 'Alias' ? state.get(named.originalId) : named;
  if (row?.type === 'Trigger' && row.registration.caller === caller) return row;
  if (row?.type === 'Rejection' && row.caller === caller) return row;
  return undefined;
}

/** A writer's inputs up to this sequence have been taken, and count for nothing if they come again. */
export function lastSequenceOf(state: State, writerId: string): number {
  const row = state.get(writerKey(writerId));
  return row?.type === 'Writer' ? row.sequence : -1;
}
