import type { Trigger } from './rows';
import { destinationOf, type Target } from './targets';
import type { Registration } from './trigger';

/** The rate that the triggers of one replay share. */
export interface Pace {
  /** Unique among its caller's replays. */
  readonly name: string;
  readonly ratePerSecond: number;
}

/** Triggers that wait behind each other. No other trigger waits for them. */
export interface LaneName {
  readonly caller: string;
  readonly queue: string;
  /** As `destinationOf` gives it. */
  readonly destination: string;
  /** A replay with a rate has lanes of its own, so that other triggers pass it. */
  readonly pace?: Pace;
}

/** Triggers that come together mostly share a lane, and one string for it is cheap to look up by. */
let last: (LaneName & { target: Target; readonly lane: string }) | undefined;

/** None of the parts can hold a space. A pace starts with a letter, since a store puts a digit there. */
export function laneOf({
  registration,
  bulkReplay,
}: Pick<Trigger, 'registration' | 'bulkReplay'>): string {
  const lane = usualLaneOf(registration);
  if (!bulkReplay?.ratePerSecond) return lane;
  return `${lane} replay:${bulkReplay.startedAt}:${bulkReplay.ratePerSecond}`;
}

function usualLaneOf({ caller, queue, delivery: { target } }: Registration): string {
  if (caller === last?.caller && queue === last.queue) {
    if (target !== last.target && destinationOf(target, queue) === last.destination)
      last.target = target;
    if (target === last.target) return last.lane;
  }
  const destination = destinationOf(target, queue);
  last = { caller, queue, destination, target, lane: `${caller} ${queue} ${destination}` };
  return last.lane;
}

export function parseLane(lane: string): LaneName {
  const [caller = '', queue = '', destination = '', name] = lane.split(' ');
  if (name === undefined) return { caller, queue, destination };
  return { caller, queue, destination, pace: { name, ratePerSecond: Number(name.split(':')[2]) } };
}

/** What keeps a due trigger from firing. `backlog` is what is left when nothing else does. */
export const WAIT_CAUSES = [
  'queue_paused',
  'breaker_open',
  'no_worker',
  'destination_busy',
  'partition_full',
  'replay_rate',
  'queue_limits',
  'outage',
  'backlog',
] as const;

export type WaitCause = (typeof WAIT_CAUSES)[number];
