import type { Registration } from './trigger';

/** Triggers that wait behind each other. No other trigger waits for them. */
export interface LaneName {
  readonly caller: string;
  readonly queue: string;
  /** The scheme, host and port of the callback URL. */
  readonly destination: string;
}

const ORIGIN = /^[^/]*\/\/[^/?#]*/;

/** None of the parts can hold a space. */
export function laneOf({ caller, queue, delivery }: Registration): string {
  const { url } = delivery.target;
  return `${caller} ${queue} ${(ORIGIN.exec(url)?.[0] ?? url).toLowerCase()}`;
}

export function parseLane(lane: string): LaneName {
  const [caller = '', queue = '', destination = ''] = lane.split(' ');
  return { caller, queue, destination };
}
