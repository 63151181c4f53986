import assert from 'node:assert';
import {
  destinationOf,
  HOUR_MS,
  latenessMsOf,
  MINUTE_MS,
  type Recorded,
  type Status,
  type Target,
  type TimelineEntry,
} from '@tocsin/domain';
import {
  add,
  addAll,
  bucketOf,
  EVERYONE,
  startOfStep,
  STEPS_MS,
  type Tally,
} from '@tocsin/history';
import { errorOf, groupOf } from './facets';
import { type Keys, timeText } from './keys';

const SECOND_MS = 1000;

const COUNTED_AS: Partial<Record<TimelineEntry['type'], string>> = {
  TriggerRegistered: 'registered',
  TriggerDelivered: 'delivered',
  TriggerRetried: 'retried',
  TriggerDeadLettered: 'failed',
  TriggerCancelled: 'cancelled',
  TriggerExpired: 'expired',
};

/** One caller's triggers for one queue and destination. Pending ones are counted by the second they are due in. */
interface Route {
  readonly caller: string;
  readonly queue: string;
  readonly destination: string;
  readonly byStatus: Partial<Record<Status, number>>;
  readonly byDueSecond: Map<number, number>;
}

interface Minute {
  readonly caller: string;
  readonly at: number;
  readonly tally: Tally;
}

export interface TallyChange {
  readonly by: Tally;
  /** For a step of time, its end. */
  readonly endsAt?: number;
}

export const tallyIn = (value: Buffer | undefined): Tally =>
  value ? (JSON.parse(value.toString()) as Tally) : {};

/** Undefined once every count is back at zero. */
export function tallyAfter(value: Buffer | undefined, by: Tally): Buffer | undefined {
  const counts = Object.entries(addAll(tallyIn(value), by)).filter(([, count]) => count !== 0);
  return counts.length > 0 ? Buffer.from(JSON.stringify(Object.fromEntries(counts))) : undefined;
}

/** What a batch does to the tallies. It adds up in memory first, so that keys are built once. */
export class TallyDraft {
  private readonly routes = new Map<string, Route>();
  /** Triggers that come together mostly share these, and then no key is built to find them. */
  private last:
    { readonly target: Target; readonly queue: string; readonly route: Route } | undefined;
  private lastMinute: Minute | undefined;
  private readonly minutes = new Map<string, Minute>();
  private readonly changes = new Map<string, TallyChange>();
  private isFinished = false;

  constructor(private readonly keys: Keys) {}

  /** Counts a trigger as it stands, or with -1 takes it back. */
  countRow(row: Recorded, count: 1 | -1): void {
    if (row.type === 'Rejection') {
      add(this.routeOf(row.caller, '', '').byStatus, 'rejected', count);
      return;
    }
    const { status, statusAt, registration } = row;
    const {
      caller,
      queue,
      delivery: { target },
    } = registration;
    if (
      this.last?.target !== target ||
      this.last.queue !== queue ||
      this.last.route.caller !== caller
    ) {
      this.last = {
        target,
        queue,
        route: this.routeOf(caller, queue, destinationOf(target, queue)),
      };
    }
    const { destination, byStatus, byDueSecond } = this.last.route;
    add(byStatus, status, count);
    if (status === 'pending') {
      const second = Math.floor(statusAt / SECOND_MS);
      byDueSecond.set(second, (byDueSecond.get(second) ?? 0) + count);
    } else if (status === 'failed') {
      this.add(this.keys.groups(caller) + groupOf(destination, errorOf(row)), status, count);
    }
  }

  countEntry(caller: string, entry: TimelineEntry): void {
    const name = COUNTED_AS[entry.type];
    if (name === undefined) return;
    const minute = this.minuteOf(caller, startOfStep(entry.at, MINUTE_MS));
    add(minute.tally, name, 1);
    if (entry.result) add(minute.tally, 'attempts', 1);
    const latenessMs = latenessMsOf(entry);
    if (latenessMs !== null) add(minute.tally, bucketOf(latenessMs), 1);
  }

  /** The changes, by the key of their tally. */
  finish(): Map<string, TallyChange> {
    assert(
      !this.isFinished,
      'Expected to finish a draft once, since its counts would be added again',
    );
    this.isFinished = true;
    for (const route of this.routes.values()) this.addRoute(route);
    for (const { caller, at, tally } of this.minutes.values()) {
      for (const stepMs of STEPS_MS) {
        const start = startOfStep(at, stepMs);
        const key = this.keys.steps(caller, stepMs) + timeText(start);
        const by = addAll(this.changes.get(key)?.by ?? {}, tally);
        this.changes.set(key, { by, endsAt: start + stepMs });
      }
    }
    return this.changes;
  }

  private routeOf(caller: string, queue: string, destination: string): Route {
    const key = `${caller} ${queue} ${destination}`;
    const route = this.routes.get(key) ?? {
      caller,
      queue,
      destination,
      byStatus: {},
      byDueSecond: new Map(),
    };
    this.routes.set(key, route);
    return route;
  }

  private minuteOf(caller: string, at: number): Minute {
    if (this.lastMinute?.caller === caller && this.lastMinute.at === at) return this.lastMinute;
    const key = `${caller} ${at}`;
    this.lastMinute = this.minutes.get(key) ?? { caller, at, tally: {} };
    this.minutes.set(key, this.lastMinute);
    return this.lastMinute;
  }

  private addRoute(route: Route): void {
    const { keys } = this;
    const { caller, queue, destination, byStatus, byDueSecond } = route;
    for (const [status, count] of Object.entries(byStatus)) {
      if (count === 0) continue;
      for (const whose of [caller, EVERYONE]) this.add(keys.counts(whose), status, count);
      if (status === 'pending' || status === 'in_flight' || status === 'failed') {
        this.add(keys.destinations(caller) + destination, status, count);
        this.add(keys.queues(caller) + queue, status, count);
        this.add(`${keys.queues(EVERYONE)}${caller} ${queue}`, status, count);
      }
    }
    for (const [second, count] of byDueSecond) {
      if (count !== 0) this.addDue(route, second * SECOND_MS, count);
    }
  }

  private addDue({ caller, queue, destination }: Route, dueAt: number, count: number): void {
    const { keys } = this;
    const [hour, minute] = [startOfStep(dueAt, HOUR_MS), startOfStep(dueAt, MINUTE_MS)];
    for (const whose of [caller, EVERYONE]) {
      this.add(keys.dueInHours(whose) + timeText(hour), (minute - hour) / MINUTE_MS, count);
    }
    const [time, second] = [timeText(minute), (dueAt - minute) / SECOND_MS];
    this.add(keys.dueInMinutes(caller) + time + destination, second, count);
    this.add(keys.dueInQueues(caller) + time + queue, second, count);
    this.add(`${keys.dueInQueues(EVERYONE)}${time}${caller} ${queue}`, second, count);
  }

  private add(key: string, name: string | number, count: number): void {
    let change = this.changes.get(key);
    if (!change) this.changes.set(key, (change = { by: {} }));
    add(change.by, name, count);
  }
}
