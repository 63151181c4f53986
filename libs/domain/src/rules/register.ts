import type { RegisterTrigger } from '../commands';
import type { Circumstances, Decision } from '../decision';
import { hasEnded, type Trigger } from '../rows';
import { holderOf, type State } from '../state';

/**
 * The first request with an idempotency key wins. A later one was given an id of its own, which its
 * caller may hold if no verdict came in time, so that id becomes an alias or a rejection.
 */
export function register(state: State, command: RegisterTrigger, when: Circumstances): Decision {
  const { triggerId, registration } = command;
  const { caller, fireAt, idempotency } = registration;
  const first = holderOf(state, registration);

  if (!first || hasLetGoOfKey(first, registration.acceptedAt, when)) {
    return {
      events: [{ type: 'TriggerRegistered', triggerId, registration }],
      verdict: { type: 'Registered' },
    };
  }
  if (first.registration.idempotency?.fingerprint === idempotency?.fingerprint) {
    return {
      events: [{ type: 'TriggerAliased', triggerId, originalId: first.triggerId }],
      verdict: { type: 'Repeated', triggerId: first.triggerId, fireAt: first.registration.fireAt },
    };
  }
  return {
    events: [
      { type: 'TriggerRejected', triggerId, caller, fireAt, reason: 'idempotency_key_reused' },
    ],
    verdict: { type: 'IdempotencyKeyReused' },
  };
}

/** It goes by when the request was accepted, however long that then waited in the inbox. */
function hasLetGoOfKey(trigger: Trigger, acceptedAt: number, when: Circumstances): boolean {
  const freeAt = trigger.statusAt + when.retention.endedMs;
  return hasEnded(trigger) && freeAt <= Math.min(acceptedAt, when.now);
}
