import type { HandBack, TimerCommand } from '../commands';
import { type DecisionContext, type Decision, NOTHING } from '../decision';
import { subjectOf } from '../events';
import { isCurrentLease, type Trigger } from '../rows';
import { type State, triggerAt } from '../state';
import { endWith } from './purge';
import { backoffMs, endAttempt } from './record-attempt';

const FIRST_REFIRE_MS = 100;
const LONGEST_REFIRE_MS = 30_000;

/** The next lease backs off, so that a dispatcher that can send nothing does not flood the log. */
export function handBack(state: State, command: HandBack, { now }: DecisionContext): Decision {
  const trigger = triggerAt(state, command.triggerId);
  if (!trigger || !isCurrentLease(trigger, command.lease)) return NOTHING;

  const waitMs = Math.min(LONGEST_REFIRE_MS, FIRST_REFIRE_MS * 2 ** trigger.releases);
  return release(state, trigger, command.reason, now + waitMs);
}

/**
 * The owner asks for this only once it has read every result that could have come in time. It spends
 * no attempt, unless a worker is known to have had the lease.
 */
export function expireLease(
  state: State,
  { key, lapse }: TimerCommand,
  { now, random }: DecisionContext,
): Decision {
  const trigger = triggerAt(state, key);
  if (trigger?.status !== 'in_flight' || trigger.statusAt > now) return NOTHING;
  if (lapse?.lease !== trigger.leases)
    return release(state, trigger, 'the lease ran out with no result', now);

  const result = {
    startedAt: lapse.leasedAt,
    durationMs: Math.max(0, trigger.statusAt - lapse.leasedAt),
    statusCode: null,
    error: 'the lease ran out before the worker answered',
    response: Buffer.alloc(0),
  };
  return endAttempt(state, trigger, result, () => backoffMs(trigger, random()));
}

export function release(
  state: State,
  trigger: Trigger,
  reason: string,
  nextAttemptAt: number,
): Decision {
  if (trigger.cancelRequested) {
    return endWith(state, trigger, {
      type: 'TriggerCancelled',
      ...subjectOf(trigger),
      failure: null,
    });
  }
  const { triggerId } = trigger;
  return { events: [{ type: 'LeaseReleased', triggerId, reason, nextAttemptAt }] };
}
