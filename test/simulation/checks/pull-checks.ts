import { attemptIn, isPulled } from '@tocsin/domain';
import type { Arrival } from '../history';
import type { Evidence } from './evidence';

/** A worker's death is a fault, though not one of the scenario's. */
export const isWithDeadWorker = (arrival: Arrival): boolean =>
  isPulled(arrival) && arrival.statusCode === null;

export function* oneLiveLease(evidence: Evidence): Iterable<string> {
  const { world } = evidence;
  for (const { triggerId, ledgerEvents } of evidence.triggers) {
    const holdings = world.history.holdings.filter((holding) => holding.triggerId === triggerId);
    for (const [index, { lease, from }] of holdings.entries()) {
      const rival = holdings
        .slice(0, index)
        .find((other) => other.lease === lease || other.until > from);
      if (rival)
        yield `${triggerId} went out under lease ${lease} while a worker had lease ${rival.lease}`;
    }
    for (const { event } of ledgerEvents) {
      if (attemptIn(event)?.error?.includes('ran out'))
        world.count('worker blamed for its silence');
      if (event.type === 'LeaseReleased' && event.reason.includes('stopped waiting'))
        world.count('worker hung up');
    }
  }
}
