import type { Event } from '@tocsin/domain';
import type { LogRecord } from '@tocsin/log';
import type { Arrival, History } from '../history';
import type { World } from '../world/world';
import type { Ledger, Story } from './ledger';

/** What callers and receivers saw, beside what the journals say. */
export class Evidence {
  readonly stories: ReadonlyMap<string, Story>;

  constructor(
    readonly world: World,
    readonly ledgers: readonly Ledger[],
    readonly deadLetters: readonly LogRecord[],
    /** When each register first reached an inbox. */
    readonly loggedAt: ReadonlyMap<string, number>,
  ) {
    this.stories = new Map(ledgers.flatMap(({ stories }) => [...stories]));
  }

  /** The ids that became triggers, rather than aliases or rejections. */
  get triggers(): Required<Story>[] {
    return [...this.stories.values()].filter(
      (story): story is Required<Story> => story.registration !== undefined,
    );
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

  /** Those by the trigger's own caller, under any of its ids. */
  cancelsOf({ triggerId, registration }: Required<Story>): History['cancels'] {
    return this.world.history.cancels.filter(
      ({ input }) =>
        input.caller === registration.caller && this.resolve(input.triggerId) === triggerId,
    );
  }

  /** A trigger ends through an attempt, a cancel or its expiry, so it cannot be forgotten before this. */
  keptUntil(trigger: Required<Story>): number {
    const { maxSkewMs, settings } = this.world.scenario;
    const firstCauseAt = Math.min(
      trigger.registration.expiresAt ?? Infinity,
      ...this.arrivalsOf(trigger.triggerId).map(({ startedAt }) => startedAt),
      ...this.cancelsOf(trigger).map(({ sentAt }) => sentAt),
    );
    const { endedMs, deadLetterMs } = settings.retention;
    const isDead = this.eventsOf(trigger.triggerId, 'TriggerDeadLettered').length > 0;
    return firstCauseAt + Math.min(endedMs, isDead ? deadLetterMs : Infinity) - 2 * maxSkewMs;
  }
}

/** Yields a sentence for each time that its rule was broken. */
export type Check = (evidence: Evidence) => Iterable<string>;
