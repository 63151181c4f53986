import type { Reply } from '../../support/api-client';
import type { Arrival, Receiver } from '../../support/receiver';
import type { Caller } from './caller';

export const schedulePath = (name: string): string => `/v1/schedules/${encodeURIComponent(name)}`;

export const putSchedule = (api: Caller, name: string, schedule: unknown): Promise<Reply> =>
  api.decided(() => api.call('PUT', schedulePath(name), schedule));

export const nameOf = ({ headers }: Arrival): string =>
  decodeURIComponent(String(headers['x-schedule-name']));

export const slotOf = ({ headers }: Arrival): number =>
  Date.parse(String(headers['x-trigger-scheduled-at']));

/** The first whole second that is at least `ms` from now. */
export const wholeSecondIn = (ms: number): number => Math.ceil((Date.now() + ms) / 1000) * 1000;

export const slotsFrom = (first: number, count: number, everyMs = 1000): number[] =>
  Array.from({ length: count }, (_, index) => first + index * everyMs);

/** The slot of each trigger id that has come, in order. A slot with two ids shows twice. */
export function slotsRun(arrivals: readonly Arrival[]): number[] {
  const slotsById = new Map(arrivals.map((arrival) => [arrival.triggerId, slotOf(arrival)]));
  return [...slotsById.values()].sort((a, b) => a - b);
}

export const runsOf = (receiver: Receiver, name: string): Arrival[] =>
  receiver.arrivals.items.filter((arrival) => nameOf(arrival) === name);

/** The first run of the schedule, past or future, whose slot is not before `slotAt`. */
export const runFrom = (receiver: Receiver, name: string, slotAt = 0): Promise<Arrival> =>
  receiver.arrivals.find(
    (arrival) => nameOf(arrival) === name && slotOf(arrival) >= slotAt,
    `a run of ${name}`,
    120_000,
  );
