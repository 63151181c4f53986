import { isPulled } from '@tocsin/domain';
import { FLOOD_PLANS } from '../floods';
import { BYSTANDER_URL } from '../world/receivers';
import { NO_SOCKET } from '../world/simulated-sender';
import type { Evidence } from './evidence';
import type { TriggerStory } from './ledger';
import { isWithDeadWorker } from './pull-checks';

/** From a trigger's register to its first attempt there are fewer hops than this. */
const MAX_HOPS = 20;
const TICKS_MS = 50;
/** How long after an owner starts its group may still be settling. */
const SETTLING_MS = 1500;

export function* noOneWaitsForAStranger(evidence: Evidence): Iterable<string> {
  const { world } = evidence;
  const { history, scenario } = world;
  if (!scenario.flood) return;
  const settledAt = Math.max(...history.owners.map(({ at }) => at)) + SETTLING_MS;
  for (const story of evidence.triggers.filter(isBystander)) {
    const { triggerId, registration } = story;
    const { acceptedAt, fireAt } = registration;
    const [first] = evidence.arrivalsOf(triggerId);
    if (!first) continue;
    const releases = evidence.eventsOf(triggerId, 'LeaseReleased');
    if (releases.some(({ reason }) => reason === NO_SOCKET)) continue;

    world.count(`bystander beside ${scenario.flood}`);
    const knownAt = Math.max(acceptedAt, settledAt);
    const lateMs = first.startedAt - Math.max(fireAt + scenario.maxSkewMs, knownAt);
    if (
      lateMs >
      MAX_HOPS * scenario.maxLatencyMs + TICKS_MS + FLOOD_PLANS[scenario.flood].allowedMs
    ) {
      yield `${triggerId} was ${lateMs} ms late at a healthy destination`;
    }
  }
}

function isBystander({ registration: { delivery } }: TriggerStory): boolean {
  return 'url' in delivery.target && delivery.target.url === BYSTANDER_URL;
}

export function* expiryIsKept(evidence: Evidence): Iterable<string> {
  const { world } = evidence;
  const { maxLatencyMs, maxSkewMs } = world.scenario;
  for (const { triggerId, ledgerEvents, registration } of evidence.triggers) {
    for (const { startedAt, clockAtStart, delivery } of evidence.arrivalsOf(triggerId)) {
      const expiresAt = evidence.askedOf(triggerId, startedAt)?.expiresAt ?? Infinity;
      // A pulled attempt starts with its lease, however long that takes to reach the worker.
      const isInTime = isPulled({ delivery }) || startedAt <= expiresAt + maxSkewMs + maxLatencyMs;
      if (clockAtStart <= expiresAt && isInTime) continue;
      yield `${triggerId} was sent ${Math.max(startedAt, clockAtStart) - expiresAt} ms after it expired`;
    }
    for (const { event, appendedAt } of ledgerEvents) {
      if (event.type !== 'TriggerExpired' || registration.schedule) continue;
      world.count('trigger expired');
      const expiresAt = evidence.askedOf(triggerId, appendedAt)?.expiresAt ?? Infinity;
      // A failure ends it early if the retry would come too late.
      const earliest = event.failure && expiresAt < Infinity ? 0 : expiresAt - maxSkewMs;
      if (appendedAt < earliest) yield `${triggerId} expired before its time`;
    }
  }
}

/** Without a fault, a lease that comes back untried was issued for a trigger that should have waited. */
export function* waitingIsFree(evidence: Evidence): Iterable<string> {
  if (evidence.world.scenario.faults > 0) return;
  for (const { triggerId, registration } of evidence.triggers) {
    // An expiry cuts a lease short.
    if (registration.expiresAt !== null) continue;
    const hadDeadWorker = evidence.arrivalsOf(triggerId).some(isWithDeadWorker);
    for (const { reason } of evidence.eventsOf(triggerId, 'LeaseReleased')) {
      const isWorkersDoing =
        reason.includes('worker') || (hadDeadWorker && reason.includes('ran out'));
      if (reason !== NO_SOCKET && !isWorkersDoing)
        yield `${triggerId} was issued in vain: ${reason}`;
    }
  }
}
