import type { Event, TriggerRegistered } from './events';
import { keyOf, reservationFor, type Row, type Trigger, withFailure } from './rows';
import { type State, triggerAt } from './state';
import type { AttemptResult } from './trigger';

export interface Change {
  readonly key: string;
  /** Undefined removes the row. */
  readonly row: Row | undefined;
  /** The key cannot have been used before, so nobody need look for an earlier row. */
  readonly isNew?: true;
}

/**
 * How an event, decided at `at`, changes the state.
 *
 * A row's next value depends only on the event and on that row, and an event about a missing
 * trigger changes nothing. That is what lets a snapshot be copied a page at a time between events.
 */
export function evolve(state: State, event: Event, at: number): readonly Change[] {
  switch (event.type) {
    case 'TriggerRegistered':
      return registered(event);
    case 'TriggerAliased':
      return [put({ type: 'Alias', triggerId: event.triggerId, originalId: event.originalId, at })];
    case 'TriggerRejected':
      return [put({ ...event, type: 'Rejection', at })];
    case 'WriterAdvanced':
      return [put({ ...event, type: 'Writer', at })];
    case 'RowImported':
      return [put(event.row)];
    case 'RowForgotten':
      return [{ key: event.key, row: undefined }];
    default: {
      const trigger = triggerAt(state, event.triggerId);
      return trigger ? [put(advance(trigger, event, at))] : [];
    }
  }
}

const put = (row: Row): Change => ({ key: keyOf(row), row });

function registered({ triggerId, registration }: TriggerRegistered): Change[] {
  const row: Trigger = {
    type: 'Trigger',
    triggerId,
    registration,
    status: 'pending',
    statusAt: registration.fireAt,
    attempts: 0,
    leases: 0,
    releases: 0,
    cancelRequested: false,
    failures: [],
  };
  const created: Change = { key: triggerId, row, isNew: true };
  const reservation = reservationFor(triggerId, registration);
  return reservation ? [created, put(reservation)] : [created];
}

type Progress = Exclude<
  Extract<Event, { triggerId: string }>,
  { type: 'TriggerRegistered' | 'TriggerAliased' | 'TriggerRejected' }
>;

function advance(trigger: Trigger, event: Progress, at: number): Trigger {
  switch (event.type) {
    case 'TriggerFired': {
      const { number, until } = event.lease;
      return { ...trigger, status: 'in_flight', statusAt: until, leases: number };
    }
    case 'LeaseReleased': {
      const releases = trigger.releases + 1;
      return { ...trigger, status: 'pending', statusAt: event.nextAttemptAt, releases };
    }
    case 'TriggerDelivered':
      return { ...trigger, status: 'delivered', statusAt: at, attempts: trigger.attempts + 1 };
    case 'TriggerRetried':
      return {
        ...failed(trigger, event.failure),
        status: 'pending',
        statusAt: event.nextAttemptAt,
      };
    case 'TriggerDeadLettered': {
      const { attempts, failures } = event;
      return { ...trigger, status: 'failed', statusAt: at, attempts, failures };
    }
    case 'TriggerCancelRequested':
      return { ...trigger, cancelRequested: true };
    case 'TriggerCancelled':
    case 'TriggerExpired': {
      const last = event.failure ? failed(trigger, event.failure) : trigger;
      const status = event.type === 'TriggerExpired' ? 'expired' : 'cancelled';
      return { ...last, status, statusAt: at };
    }
  }
}

function failed(trigger: Trigger, failure: AttemptResult): Trigger {
  const failures = withFailure(trigger, failure);
  return { ...trigger, attempts: trigger.attempts + 1, releases: 0, failures };
}
