import type { Event, Registration } from '@tocsin/domain';
import { counter, MAX_QUEUES_LABELLED, type Metric, OTHER_QUEUES } from '@tocsin/telemetry';

const COUNTED_AS: Partial<Record<Event['type'], string>> = {
  TriggerRegistered: 'registered',
  TriggerDelivered: 'delivered',
  TriggerRetried: 'retried',
  TriggerDeadLettered: 'failed',
  TriggerCancelled: 'cancelled',
  TriggerExpired: 'expired',
};

interface Counted {
  readonly caller: string;
  readonly queue: string;
  readonly counts: Record<string, number>;
}

const blank = ({ caller, queue }: Omit<Counted, 'counts'>): Counted => ({
  caller,
  queue,
  counts: Object.fromEntries(Object.values(COUNTED_AS).map((name) => [name, 0])),
});

/** What a process has decided, by caller and queue. The first queues that it meets keep their names. */
export class EventCounts {
  private readonly named = new Map<string, Counted>();
  private readonly others = blank(OTHER_QUEUES);
  /** Triggers that come together mostly share it, and then no key is built. */
  private last = this.others;

  count(type: Event['type'], registration: Registration): void {
    const name = COUNTED_AS[type];
    if (name === undefined) return;
    const { caller, queue } = registration;
    if (this.last.caller !== caller || this.last.queue !== queue) this.last = this.of(registration);
    this.last.counts[name] = (this.last.counts[name] ?? 0) + 1;
  }

  get metric(): Metric {
    const samples = [...this.named.values(), this.others].flatMap(({ caller, queue, counts }) =>
      Object.entries(counts).map(([event, value]) => ({ value, labels: { caller, queue, event } })),
    );
    return counter(
      'tocsin_trigger_events_total',
      'What has happened to triggers, by caller and queue.',
      samples,
    );
  }

  private of(registration: Registration): Counted {
    const key = `${registration.caller} ${registration.queue}`;
    if (!this.named.has(key) && this.named.size < MAX_QUEUES_LABELLED)
      this.named.set(key, blank(registration));
    return this.named.get(key) ?? this.others;
  }
}
