import type { Retention } from './agenda';
import type { Verdict } from './commands';
import type { Event } from './events';

/** Everything outside the state that a decision may depend on. */
export interface Circumstances {
  readonly now: number;
  /** Uniform in [0, 1). */
  readonly random: () => number;
  readonly retention: Retention;
}

export interface Decision {
  readonly events: readonly Event[];
  readonly verdict?: Verdict;
}

export const NOTHING: Decision = { events: [] };
