import type { RecordAttempt } from '../commands';
import { type Circumstances, type Decision, NOTHING } from '../decision';
import { hasEnded, holdsLease, isPastExpiry, type Trigger, withFailure } from '../rows';
import { type State, triggerAt } from '../state';
import { GONE } from '../trigger';

export function recordAttempt(state: State, command: RecordAttempt, when: Circumstances): Decision {
  const { triggerId, result } = command;
  const trigger = triggerAt(state, triggerId);
  if (!trigger || hasEnded(trigger)) return NOTHING;

  // A success counts under any lease, since the receiver has the trigger either way.
  if (result.error === null) return { events: [{ type: 'TriggerDelivered', triggerId, result }] };
  if (!holdsLease(trigger, command.lease)) return NOTHING;
  if (trigger.cancelRequested) {
    return { events: [{ type: 'TriggerCancelled', triggerId, failure: result }] };
  }

  const { registration } = trigger;
  const attempts = trigger.attempts + 1;
  if (attempts >= registration.retry.maxAttempts || result.statusCode === GONE) {
    const failures = withFailure(trigger, result);
    return {
      events: [{ type: 'TriggerDeadLettered', triggerId, registration, attempts, failures }],
    };
  }

  const waitMs = Math.max(backoffMs(trigger, when.random()), command.retryAfterMs ?? 0);
  const nextAttemptAt = Math.ceil(result.startedAt + result.durationMs + waitMs);
  if (isPastExpiry(trigger, nextAttemptAt)) {
    return { events: [{ type: 'TriggerExpired', triggerId, failure: result }] };
  }
  return { events: [{ type: 'TriggerRetried', triggerId, failure: result, nextAttemptAt }] };
}

function backoffMs({ attempts, registration: { retry } }: Trigger, fraction: number): number {
  const listedMs = retry.backoffMs[attempts] ?? retry.backoffMs.at(-1) ?? 0;
  return listedMs * (1 + retry.jitter * (2 * fraction - 1));
}
