import type { Event, Registration, Trigger } from '@tocsin/domain';
import type { LogRecord } from '@tocsin/log';
import type { Arrival } from '../history';
import type { World } from '../world/world';
import type { Ledger, Story, TriggerStory } from './ledger';
import type { Change, Request } from './requests';

export type Changing = Request & { readonly change: Change };

/** What callers and receivers saw, beside what the inboxes and journals say. */
export class Evidence {
  readonly stories: ReadonlyMap<string, Story>;
  /** The ids that became triggers, rather than aliases or rejections. */
  readonly triggers: readonly TriggerStory[];
  /** The requests that made or changed a trigger. */
  readonly changes: readonly Changing[];

  constructor(
    readonly world: World,
    readonly ledgers: readonly Ledger[],
    readonly deadLetters: readonly LogRecord[],
    /** In order within each partition. */
    readonly requests: readonly Request[],
  ) {
    this.stories = new Map(ledgers.flatMap(({ stories }) => [...stories]));
    this.triggers = [...this.stories.values()].filter(
      (story): story is TriggerStory => story.registration !== undefined,
    );
    this.changes = requests.filter((one): one is Changing => one.change !== undefined);
  }

  eventsOf<Type extends Event['type']>(id: string, type: Type): Extract<Event, { type: Type }>[] {
    const events = this.stories.get(id)?.happenings.map(({ event }) => event) ?? [];
    return events.filter((event): event is Extract<Event, { type: Type }> => event.type === type);
  }

  /** The trigger that an id stands for. */
  resolve(id: string): string {
    return this.eventsOf(id, 'TriggerAliased')[0]?.originalId ?? id;
  }

  arrivalsOf(triggerId: string): Arrival[] {
    return this.world.history.arrivals.filter((arrival) => arrival.triggerId === triggerId);
  }

  changesOf(triggerId: string): Changing[] {
    return this.changes.filter(({ change }) => change.triggerId === triggerId);
  }

  /** What its caller had made of a trigger by a moment. No change is answered before it is journaled. */
  askedOf(triggerId: string, at: number): Registration | undefined {
    return this.changesOf(triggerId).findLast(({ change }) => change.appendedAt <= at)?.change
      .asked;
  }

  /** By id, by key or by tag, and the upserts that superseded it. */
  cancelsOf(triggerId: string): Request[] {
    return this.requests.filter(({ cancels }) =>
      cancels.some((one) => one.triggerId === triggerId),
    );
  }

  purgesOf(triggerId: string): Request[] {
    return this.cancelsOf(triggerId).filter(({ input }) => 'purge' in input && input.purge);
  }

  /** A trigger ends through an attempt, a cancel or its expiry, so only a purge removes it before this. */
  keptUntil(triggerId: string): number {
    const { maxSkewMs, settings } = this.world.scenario;
    const firstCauseAt = Math.min(
      ...this.changesOf(triggerId).map(({ change }) => change.asked.expiresAt ?? Infinity),
      ...this.arrivalsOf(triggerId).map(({ startedAt }) => startedAt),
      ...this.cancelsOf(triggerId).map(({ loggedAt }) => loggedAt),
    );
    const { endedMs, deadLetterMs } = settings.retention;
    const isDead = this.eventsOf(triggerId, 'TriggerDeadLettered').length > 0;
    return Math.min(
      firstCauseAt + Math.min(endedMs, isDead ? deadLetterMs : Infinity) - 2 * maxSkewMs,
      ...this.purgesOf(triggerId).map(({ loggedAt }) => loggedAt),
    );
  }
}

/** A trigger's row just before the event of this order. Undefined if it had none then. */
export function rowBefore({ happenings, gone }: Story, order: number): Trigger | undefined {
  if (gone && gone.order < order) return undefined;
  return happenings.findLast((happening) => happening.order < order)?.after;
}

/** Yields a sentence for each time that its rule was broken. */
export type Check = (evidence: Evidence) => Iterable<string>;
