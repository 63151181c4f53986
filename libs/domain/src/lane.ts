import type { Registration } from './trigger';

/** Triggers that wait behind each other. No other trigger waits for them. */
export interface LaneName {
  readonly caller: string;
  readonly queue: string;
  /** The scheme, host and port of the callback URL. */
  readonly destination: string;
}

const ORIGIN = /^[^/]*\/\/[^/?#]*/;

/** A URL up to its path, as it is spelled. It costs far less than parsing the URL. */
export function originIn(url: string): string {
  return ORIGIN.exec(url)?.[0] ?? url;
}

/** None of the parts can hold a space. */
export function laneOf({ caller, queue, delivery }: Registration): string {
  return `${caller} ${queue} ${originIn(delivery.target.url).toLowerCase()}`;
}

export function parseLane(lane: string): LaneName {
  const [caller = '', queue = '', destination = ''] = lane.split(' ');
  return { caller, queue, destination };
}
