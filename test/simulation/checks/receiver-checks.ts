import { YEAR_MS } from '../inputs';
import type { Evidence } from './evidence';
import { isWithDeadWorker } from './pull-checks';
import { isSame } from './same';

/** Each way to end must have had its cause. That every trigger does end is the run's last demand. */
export function* endingsAreEarned(evidence: Evidence): Iterable<string> {
  const { world } = evidence;
  const published = new Set(evidence.deadLetters.map(({ key }) => key?.toString()));
  for (const { triggerId, ledgerEvents, registration } of evidence.triggers) {
    const [delivered, cancelled, dead, expired] = (
      ['TriggerDelivered', 'TriggerCancelled', 'TriggerDeadLettered', 'TriggerExpired'] as const
    ).map((type) => evidence.eventsOf(triggerId, type).length > 0);
    if (delivered) world.count('trigger delivered');
    if (dead) world.count('trigger dead-lettered');

    if (delivered && !evidence.arrivalsOf(triggerId).some(({ statusCode }) => statusCode === 200)) {
      yield `${triggerId} counts as delivered, but no receiver took it`;
    }
    const cancel = ledgerEvents.find(({ event }) => event.type.startsWith('TriggerCancel'));
    const mustBeAskedFor = cancel && !registration.schedule;
    if (
      mustBeAskedFor &&
      !evidence.cancelsOf(triggerId).some(({ frame }) => frame <= cancel.frame)
    ) {
      yield `${triggerId} was cancelled, but no cancel, upsert or tag had covered it`;
    }
    if (dead !== published.delete(triggerId)) {
      yield `the journal and dlq disagree on whether ${triggerId} is a dead letter`;
    }
    const isKept = evidence.ledgers.some(({ rows }) => rows.has(triggerId));
    if (!delivered && !cancelled && !dead && !expired && !isKept)
      yield `${triggerId} was forgotten unfinished`;
  }
  for (const triggerId of published)
    yield `dlq has ${triggerId ?? 'a record'}, the journal has not`;
}

export function* neverEarly(evidence: Evidence): Iterable<string> {
  const { world } = evidence;
  for (const { triggerId, startedAt, startedAtBySender } of world.history.arrivals) {
    const { fireAt, acceptedAt } = evidence.askedOf(triggerId, startedAt) ?? {};
    if (fireAt === undefined || acceptedAt === undefined) {
      yield `${triggerId} was sent, but never registered`;
    } else if (startedAtBySender < fireAt || startedAt < fireAt - world.scenario.maxSkewMs) {
      yield `${triggerId} was sent ${fireAt - Math.min(startedAt, startedAtBySender)} ms early`;
    } else if (fireAt - acceptedAt >= YEAR_MS) {
      world.count('trigger fired a year later');
    }
  }
}

export function* duplicatesNeedAFault(evidence: Evidence): Iterable<string> {
  const { world } = evidence;
  for (const { triggerId } of evidence.triggers) {
    const arrivals = evidence.arrivalsOf(triggerId);
    const leases = evidence.eventsOf(triggerId, 'TriggerFired').length;
    if (arrivals.length > leases) {
      yield `${triggerId} was sent ${arrivals.length} times under ${leases} leases`;
    }
    const answered = arrivals.filter((arrival) => !isWithDeadWorker(arrival));
    const isRepeated =
      new Set(answered.map(({ attempt }) => attempt)).size < answered.length ||
      arrivals.slice(0, -1).some(({ statusCode }) => statusCode === 200);
    if (!isRepeated) continue;
    world.count('duplicate attempt');
    if (world.scenario.faults === 0) yield `${triggerId} was repeated without a fault`;
  }
}

/** What arrives is what the latest change asked for, to the byte. */
export function* payloadIsBytes(evidence: Evidence): Iterable<string> {
  const { deadLetters, world } = evidence;
  for (const arrival of world.history.arrivals) {
    const { triggerId, startedAt, delivery, scheduledAt, scheduleName, key } = arrival;
    const asked = evidence.askedOf(triggerId, startedAt);
    const { name = null, slotAt = asked?.fireAt } = asked?.schedule ?? {};
    const expected = [asked?.delivery, slotAt, name, asked?.key];
    if (delivery.payloadType === 'binary') world.count('binary payload sent');
    if (isSame([delivery, scheduledAt, scheduleName, key], expected)) continue;
    yield `${triggerId} arrived with another payload, target, time, schedule or key than was last asked for`;
  }
  for (const { triggerId, ledgerEvents } of evidence.triggers) {
    const death = ledgerEvents.find(({ event }) => event.type === 'TriggerDeadLettered');
    const { payload, payloadType } = death?.after?.registration.delivery ?? {};
    const shown = payloadType === 'binary' ? payload?.toString('base64') : payload;
    const letter = deadLetters.find(({ key }) => key?.toString() === triggerId);
    if (letter && shown && !letter.value.includes(shown)) {
      yield `the dead letter of ${triggerId} lacks its payload`;
    }
  }
}

export function* attemptsAreSpentByTrying(evidence: Evidence): Iterable<string> {
  const { world } = evidence;
  for (const { triggerId, registration } of evidence.triggers) {
    for (const { reason } of evidence.eventsOf(triggerId, 'LeaseReleased')) {
      world.count(reason.includes('ran out') ? 'lease expired' : 'lease handed back');
    }
    const failed = evidence.arrivalsOf(triggerId).filter(({ statusCode }) => statusCode !== 200);
    const retries = evidence.eventsOf(triggerId, 'TriggerRetried').length;
    const deaths = evidence.eventsOf(triggerId, 'TriggerDeadLettered').length;
    const lastTries = evidence
      .eventsOf(triggerId, 'TriggerExpired')
      .filter(({ failure }) => failure);
    if (retries > 0) world.count('trigger retried');

    const spent = retries + deaths + lastTries.length;
    const tried = new Set(failed.map(({ attempt }) => attempt)).size;
    const { maxAttempts } = registration.retry;
    if (spent > Math.min(tried, maxAttempts)) {
      yield `${triggerId} spent ${spent} of ${maxAttempts} attempts, and ${tried} were seen to fail`;
    }
    if (deaths > 0 && tried < maxAttempts && !failed.some(({ statusCode }) => statusCode === 410)) {
      yield `${triggerId} was dead-lettered after ${tried} of ${maxAttempts} attempts`;
    }
  }
}
