import type { RecordAttempt } from '../commands';
import { type DecisionContext, type Decision, NOTHING } from '../decision';
import {
  afterFailure,
  hasEnded,
  isCurrentLease,
  isPastExpiry,
  type Trigger,
  withFailure,
} from '../rows';
import { type State, triggerAt } from '../state';
import { type AttemptResult, GONE } from '../trigger';
import { endWith } from './purge';

export function recordAttempt(
  state: State,
  command: RecordAttempt,
  when: DecisionContext,
): Decision {
  const { triggerId, result } = command;
  const trigger = triggerAt(state, triggerId);
  if (!trigger || hasEnded(trigger) || command.lease <= trigger.voidLeases) return NOTHING;

  // A success counts under an earlier lease too, since the receiver has the same trigger either way.
  if (result.error !== null && !isCurrentLease(trigger, command.lease)) return NOTHING;
  return endAttempt(state, trigger, result, () =>
    result.statusCode === GONE
      ? null
      : Math.max(backoffMs(trigger, when.random()), command.retryAfterMs ?? 0),
  );
}

/** @param retryInMs After a failure: the wait before the next attempt, or null for no retry. */
export function endAttempt(
  state: State,
  trigger: Trigger,
  result: AttemptResult,
  retryInMs: () => number | null,
): Decision {
  const { triggerId, registration } = trigger;
  const { caller, key } = registration;
  if (result.error === null) {
    return endWith(state, trigger, { type: 'TriggerDelivered', triggerId, caller, key, result });
  }

  const failed = { triggerId, caller, key, failure: result };
  if (trigger.cancelRequested)
    return endWith(state, trigger, { type: 'TriggerCancelled', ...failed });

  const attempts = trigger.attempts + 1;
  const waitMs = attempts < registration.retry.maxAttempts ? retryInMs() : null;
  if (waitMs === null) {
    const failures = withFailure(trigger, result);
    return {
      events: [{ type: 'TriggerDeadLettered', triggerId, registration, attempts, failures }],
    };
  }

  const nextAttemptAt = Math.ceil(result.startedAt + result.durationMs + waitMs);
  if (isPastExpiry(afterFailure(trigger, result), nextAttemptAt)) {
    return { events: [{ type: 'TriggerExpired', ...failed }] };
  }
  return { events: [{ type: 'TriggerRetried', ...failed, nextAttemptAt }] };
}

export function backoffMs(
  { attempts, registration: { retry } }: Trigger,
  fraction: number,
): number {
  const listedMs = retry.backoffMs[attempts] ?? retry.backoffMs.at(-1) ?? 0;
  return listedMs * (1 + retry.jitter * (2 * fraction - 1));
}
