import { randomUUID } from 'node:crypto';
import { type ItemResult, sendByRegion } from './batches';
import { runBulk } from './bulk';
import { type Call, segment, type Transport } from './transport';
import type { TriggerEvent, TriggerFilter } from './types/history';
import type { BulkJob, CancelFilter, Retarget } from './types/incidents';
import type { Schemas } from './types/schemas';
import type { Destination, Stats, StatsWindow } from './types/statistics';
import type {
  Accepted,
  Added,
  Cancellation,
  NewTrigger,
  RejectedTrigger,
  TagCancellation,
  Trigger,
  TriggerChange,
  TriggerRef,
  Updated,
} from './types/triggers';

const pathOf = (trigger: TriggerRef): string =>
  typeof trigger === 'string'
    ? `triggers/${segment(trigger)}`
    : `triggers/by-key/${segment(trigger.key)}`;

export class Triggers {
  constructor(private readonly transport: Transport) {}

  /** Registers a trigger. It gets an idempotency key if it has none, so a retry makes no second. */
  add(trigger: NewTrigger): Promise<Added> {
    return this.register('POST', 'triggers', trigger);
  }

  /** One result for each trigger, in order. Any number may be given, for any mix of regions. */
  addMany(triggers: readonly NewTrigger[]): Promise<ItemResult<Accepted>[]> {
    const keyed = triggers.map((trigger) => ({
      ...trigger,
      idempotencyKey: trigger.idempotencyKey ?? randomUUID(),
    }));
    return sendByRegion(this.transport, keyed);
  }

  /** For up to 1,000 idempotency keys, a digest of the request that holds each, or null. */
  async fingerprints(
    requests: Schemas['FingerprintsRequest']['requests'],
  ): Promise<(string | null)[]> {
    const call = { method: 'POST', path: 'triggers/fingerprints', body: { requests } } as const;
    return (await this.transport.call<Schemas['Fingerprints']>(call)).fingerprints;
  }

  /** A debounce: the trigger takes the place of the key's, if that has had no attempt yet. */
  put(key: string, trigger: NewTrigger): Promise<Added> {
    return this.register('PUT', pathOf({ key }), trigger);
  }

  get(trigger: TriggerRef): Promise<Trigger | RejectedTrigger> {
    return this.transport.get(pathOf(trigger));
  }

  /** Changes a pending or failed trigger. */
  update(trigger: TriggerRef, change: TriggerChange): Promise<Updated> {
    return this.transport.call({ method: 'PATCH', path: pathOf(trigger), body: change });
  }

  /** With `purge`, it is also erased. A delivered trigger can only be purged. */
  cancel(trigger: TriggerRef, { purge = false } = {}): Promise<Cancellation> {
    const query = purge ? { purge } : {};
    return this.transport.call({ method: 'DELETE', path: pathOf(trigger), query, once: purge });
  }

  cancelByTag(tag: string): Promise<TagCancellation> {
    return this.transport.call({ method: 'POST', path: 'triggers/cancel', body: { tag } });
  }

  /** Cancels all that meet a filter, or with `dryRun` counts them. */
  async cancelAll(
    filter: CancelFilter,
    onProgress?: (job: BulkJob) => void,
  ): Promise<TagCancellation> {
    const { cancelled, inFlight } = await runBulk(
      this.transport,
      'triggers/cancel',
      filter,
      onProgress,
    );
    return { cancelled, inFlight };
  }

  /** Replaces a URL prefix in waiting triggers, dead letters and schedules. */
  async retarget(
    request: Retarget,
    onProgress?: (job: BulkJob) => void,
  ): Promise<Schemas['Retargeted']> {
    const { triggers, schedules } = await runBulk(
      this.transport,
      'triggers/retarget',
      request,
      onProgress,
    );
    return { triggers, schedules };
  }

  /** Closes a destination's circuit breaker in every processor. */
  resetBreaker(destination: string): Promise<Schemas['BreakerReset']> {
    return this.transport.call({
      method: 'POST',
      path: 'destinations/reset',
      body: { destination },
    });
  }

  /** Fetches pages as the loop asks for them. Lists come from history, which is a moment behind. */
  list(filter: TriggerFilter = {}): AsyncGenerator<Trigger | RejectedTrigger, void> {
    return this.transport.pages('triggers', filter);
  }

  /** Oldest first. */
  history(triggerId: string): Promise<TriggerEvent[]> {
    return this.transport.items(`${pathOf(triggerId)}/events`);
  }

  stats(window: StatsWindow = {}): Promise<Stats> {
    return this.transport.get('stats', window);
  }

  /** Where unfinished triggers and dead letters are bound, the longest overdue first. */
  destinations(): Promise<Destination[]> {
    return this.transport.items('destinations');
  }

  private async register(
    method: Call['method'],
    path: string,
    { idempotencyKey = randomUUID(), ...body }: NewTrigger,
  ): Promise<Added> {
    const { region } = body;
    const reply = await this.transport.send({ method, path, body, idempotencyKey, region });
    const accepted = reply.body as Accepted & { status?: string };
    // It is `pending` whenever it is there, so it says nothing.
    delete accepted.status;
    return { ...accepted, created: reply.status !== 200 };
  }
}
