import type { Registration, Target } from './trigger';

/** Triggers that wait behind each other. No other trigger waits for them. */
export interface LaneName {
  readonly caller: string;
  readonly queue: string;
  /** The scheme, host and port of the callback URL, or `kafka:` and the topic. */
  readonly destination: string;
}

const ORIGIN = /^[^/]*\/\/[^/?#]*/;

/** A URL up to its path, as it is spelled. It costs far less than parsing the URL. */
export function originIn(url: string): string {
  return ORIGIN.exec(url)?.[0] ?? url;
}

export function destinationOf(target: Target): string {
  return target.type === 'Webhook' ? originIn(target.url).toLowerCase() : `kafka:${target.topic}`;
}

/** Triggers that come together mostly share a lane, and one string for it is cheap to look up by. */
let last = { caller: '', queue: '', place: '', lane: '' };

/** None of the parts can hold a space. */
export function laneOf({ caller, queue, delivery: { target } }: Registration): string {
  const place = target.type === 'Webhook' ? target.url : target.topic;
  if (place !== last.place || caller !== last.caller || queue !== last.queue) {
    last = { caller, queue, place, lane: `${caller} ${queue} ${destinationOf(target)}` };
  }
  return last.lane;
}

export function parseLane(lane: string): LaneName {
  const [caller = '', queue = '', destination = ''] = lane.split(' ');
  return { caller, queue, destination };
}
