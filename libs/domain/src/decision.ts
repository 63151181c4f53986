import type { Retention } from './indexes';
import type { AnyVerdict } from './commands';
import type { Event } from './events';
import type { UrlPrefixes } from './matching';
import type { Calendar } from './schedules/schedule';

/** Everything outside the state that a decision may depend on. */
export interface DecisionContext {
  readonly now: number;
  /** Uniform in [0, 1). */
  readonly random: () => number;
  /** Unguessable, for ids. */
  readonly randomBytes: (count: number) => Buffer;
  readonly calendar: Calendar;
  readonly urls: UrlPrefixes;
  readonly retention: Retention;
  readonly regions: RegionView;
}

/** What the rules for global schedules have to know. */
export interface RegionView {
  /** Whether this region is the one that runs the schedules with this list. */
  isOnDuty(regions: readonly string[]): boolean;
  /** The region that runs them, if that is another one and it is up. */
  otherActive(regions: readonly string[]): string | undefined;
  /** The longest that another region on this list has been silent. */
  longestSilenceMs(regions: readonly string[]): number;
  /** Bytes that are the same in every region for the same text, and that nobody else can guess. */
  hashOf(text: string): Buffer;
}

export interface Decision {
  readonly events: readonly Event[];
  readonly verdict?: AnyVerdict;
}

export const NOTHING: Decision = { events: [] };
