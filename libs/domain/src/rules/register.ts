import type { RegisterTrigger, Verdict } from '../commands';
import type { DecisionContext, Decision } from '../decision';
import { subjectOf, type TriggerRegistered } from '../events';
import { hasEnded, type RejectionReason, type Reservation } from '../rows';
import { jobsSoFar, latestOfKey, reservationOf, type State, triggerAt } from '../state';

type Request = Pick<RegisterTrigger, 'triggerId' | 'registration'>;

export function register(state: State, command: RegisterTrigger, when: DecisionContext): Decision {
  const repeat = asRepeat(state, command, when);
  if (repeat) return repeat;

  const holder = latestOfKey(state, command.registration.caller, command.registration.key);
  if (holder && !hasEnded(holder)) {
    const { triggerId } = holder;
    return reject(command, 'key_in_use', triggerId, { type: 'KeyInUse', triggerId });
  }
  return { events: [registeredBy(state, command)], verdict: { type: 'Registered' } };
}

export function registeredBy(
  state: State,
  { triggerId, registration }: Request,
): TriggerRegistered {
  const jobsBefore = jobsSoFar(state, registration);
  return { type: 'TriggerRegistered', triggerId, registration, jobsBefore };
}

/**
 * The first request with an idempotency key wins. A later one was given an id of its own, which its
 * caller may hold if no verdict came in time, so that id becomes an alias or a rejection.
 */
export function asRepeat(
  state: State,
  request: Request,
  when: DecisionContext,
): Decision | undefined {
  const { triggerId, registration } = request;
  const first = reservationOf(state, registration);
  // Retention is judged at the time that the request was accepted, however long it then waited in
  // the inbox.
  const at = Math.min(registration.acceptedAt, when.now);
  if (!first || endOf(state, first) + when.retention.endedMs <= at) return undefined;

  if (first.idempotency.fingerprint !== registration.idempotency?.fingerprint) {
    return reject(request, 'idempotency_key_reused', null, { type: 'IdempotencyKeyReused' });
  }
  return {
    events: [{ type: 'TriggerAliased', triggerId, originalId: first.triggerId }],
    verdict: { type: 'Repeated', triggerId: first.triggerId, fireAt: first.fireAt },
  };
}

/** A request ends with its trigger, or when an upsert replaces it. */
function endOf(state: State, { replacedAt, triggerId }: Reservation): number {
  if (replacedAt !== null) return replacedAt;
  const trigger = triggerAt(state, triggerId);
  if (!trigger) return -Infinity;
  return hasEnded(trigger) ? trigger.statusAt : Infinity;
}

function reject(
  request: Request,
  reason: RejectionReason,
  holderId: string | null,
  verdict: Verdict,
): Decision {
  const { fireAt } = request.registration;
  return {
    events: [{ type: 'TriggerRejected', ...subjectOf(request), fireAt, reason, holderId }],
    verdict,
  };
}
