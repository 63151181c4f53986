import type { Event, JobEvent, TriggerRegistered } from './events';
import { blocksOf } from './jobs/kinds';
import { jobBoardKey, keyOf, scheduleKey } from './row-keys';
import {
  afterFailure,
  keyHolderFor,
  newTrigger,
  reservationFor,
  type Row,
  type Trigger,
} from './rows';
import { rowAt, type State, triggerAt } from './state';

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
 * row changes nothing. That is what lets a snapshot be copied a page at a time between events.
 */
export function evolve(state: State, event: Event, at: number): readonly Change[] {
  switch (event.type) {
    case 'TriggerRegistered':
      return registered(event);
    case 'TriggerReplayed': {
      const trigger = triggerAt(state, event.triggerId);
      const holder = keyHolderFor(event.triggerId, event.registration);
      return [trigger && advance(trigger, event, at), holder].flatMap((row) =>
        row ? put(row) : [],
      );
    }
    case 'TriggerAliased':
      return [put({ type: 'Alias', triggerId: event.triggerId, originalId: event.originalId, at })];
    case 'TriggerRejected':
      return [put({ ...event, type: 'Rejection', at })];
    case 'WriterAdvanced':
      return [put({ type: 'Writer', writerId: event.writerId, sequence: event.sequence, at })];
    case 'SourceAdvanced':
      return [put({ ...event, type: 'Source' })];
    case 'ReservationChanged':
      return [put({ ...event.reservation, type: 'Reservation' })];
    case 'ScheduleDefined':
      return [put({ ...event.schedule, type: 'Schedule' })];
    case 'ScheduleAdvanced': {
      const key = scheduleKey(event.caller, event.name);
      const schedule = rowAt(state, 'Schedule', key);
      return schedule ? [{ key, row: { ...schedule, progress: event.progress } }] : [];
    }
    case 'ScheduleDeleted':
      return [
        { key: scheduleKey(event.caller, event.name), row: undefined },
        put({ ...event, type: 'Tombstone', at }),
      ];
    case 'JobStarted':
    case 'JobAdvanced':
    case 'JobEnded':
      return rowsAfterJobEvent(state, event).map(put);
    case 'NoticeChanged':
      return [put({ ...event.notice, type: 'LatestNotice' })];
    case 'RequestRefused':
      return [];
    case 'TriggerPurged':
      return [{ key: event.triggerId, row: undefined }];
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

/** A view of the state as it would be, which can take more events. The state itself is not touched. */
export function stateAfter(
  state: State,
  events: readonly Event[],
  at: number,
): State & { apply(event: Event): readonly Change[] } {
  const changed = new Map<string, Row | undefined>();
  const after = {
    get: (key: string) => (changed.has(key) ? changed.get(key) : state.get(key)),
    apply(event: Event): readonly Change[] {
      const changes = evolve(after, event, at);
      for (const { key, row } of changes) changed.set(key, row);
      return changes;
    },
  };
  for (const event of events) after.apply(event);
  return after;
}

const put = (row: Row): Change => ({ key: keyOf(row), row });

function registered({ triggerId, registration, jobsBefore }: TriggerRegistered): Change[] {
  const row = newTrigger(triggerId, registration, jobsBefore);
  const changes: Change[] = [{ key: triggerId, row, isNew: true }];
  const reservation = reservationFor(triggerId, registration);
  if (reservation) changes.push(put(reservation));
  const holder = keyHolderFor(triggerId, registration);
  if (holder) changes.push(put(holder));
  return changes;
}

function rowsAfterJobEvent(state: State, event: JobEvent): Row[] {
  const job = { ...event.job, type: 'Job' } as const;
  if (event.type === 'JobAdvanced') return [job];

  const { caller, number } = job;
  const board = rowAt(state, 'JobBoard', jobBoardKey(caller));
  if (event.type === 'JobEnded') {
    return board ? [job, { ...board, running: board.running - 1 }] : [job];
  }
  const running = (board?.running ?? 0) + 1;
  return [job, { type: 'JobBoard', caller, started: number, running }, ...blocksOf(job)];
}

type Progress = Exclude<
  Extract<Event, { triggerId: string }>,
  { type: 'TriggerRegistered' | 'TriggerAliased' | 'TriggerRejected' | 'TriggerPurged' }
>;

function advance(trigger: Trigger, event: Progress, at: number): Trigger {
  switch (event.type) {
    case 'TriggerFired': {
      const { number, until } = event.lease;
      return { ...trigger, status: 'in_flight', statusAt: until, leases: number };
    }
    case 'TriggerUpdated':
      return {
        ...trigger,
        registration: event.registration,
        statusAt: event.nextAttemptAt ?? trigger.statusAt,
        // A retarget does not stop the attempt that is under way, so its result still counts.
        voidLeases: trigger.status === 'in_flight' ? trigger.voidLeases : trigger.leases,
        replacedAt: event.isReplacement ? at : trigger.replacedAt,
        jobsBefore: event.jobsBefore,
        bulkReplay: event.isReplacement ? null : trigger.bulkReplay,
      };
    case 'TriggerReplayed': {
      const { leases, replacedAt } = trigger;
      const fresh = newTrigger(event.triggerId, event.registration, event.jobsBefore);
      return { ...fresh, leases, voidLeases: leases, replacedAt, bulkReplay: event.bulkReplay };
    }
    case 'LeaseReleased': {
      const releases = trigger.releases + 1;
      return { ...trigger, status: 'pending', statusAt: event.nextAttemptAt, releases };
    }
    case 'LeaseExtended':
      return { ...trigger, statusAt: event.until };
    case 'TriggerDelivered':
      return { ...trigger, status: 'delivered', statusAt: at, attempts: trigger.attempts + 1 };
    case 'TriggerRetried':
      return {
        ...afterFailure(trigger, event.failure),
        status: 'pending',
        statusAt: event.nextAttemptAt,
      };
    case 'TriggerDeadLettered': {
      const { attempts, failures } = event;
      return { ...trigger, status: 'failed', statusAt: at, attempts, failures };
    }
    case 'TriggerCancelRequested':
      return { ...trigger, cancelRequested: true, purgeRequested: event.purge };
    case 'TriggerCancelled':
    case 'TriggerExpired': {
      const last = event.failure ? afterFailure(trigger, event.failure) : trigger;
      const status = event.type === 'TriggerExpired' ? 'expired' : 'cancelled';
      return { ...last, status, statusAt: at };
    }
  }
}
