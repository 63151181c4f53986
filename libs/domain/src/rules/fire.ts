import type { TimerCommand } from '../commands';
import { type Decision, type DecisionContext, NOTHING } from '../decision';
import { subjectOf, type TriggerExpired, type TriggerFired } from '../events';
import { expiryOf, isPastExpiry, isPulled, issueAtOf, type Trigger } from '../rows';
import { type State, triggerAt } from '../state';

/**
 * How long a dispatcher has to start an attempt. It outlasts the failover of a dispatcher, and
 * adds to the wait for a redelivery when one dies with attempts in hand.
 */
export const START_WINDOW_MS = 10_000;

/** Timers are only hints: what fires is what the state says is due. */
export function fire(state: State, command: TimerCommand, { now }: DecisionContext): Decision {
  const trigger = triggerAt(state, command.key);
  if (trigger?.status !== 'pending') return NOTHING;
  const notBefore = isPulled(trigger.registration) ? trigger.statusAt : issueAtOf(trigger);
  return notBefore > now ? NOTHING : { events: [attemptOn(trigger, now, command)] };
}

/** A worker's lease is as long as it has asked for. A dispatcher's follows from the time-out. */
export function attemptOn(
  trigger: Trigger,
  now: number,
  { leaseMs, waitedFor }: Pick<TimerCommand, 'leaseMs' | 'waitedFor'>,
): TriggerFired | TriggerExpired {
  if (isPastExpiry(trigger, now)) {
    return { type: 'TriggerExpired', ...subjectOf(trigger), failure: null };
  }

  const { caller, key, fireAt, delivery, schedule, traceparent } = trigger.registration;
  const startBy = Math.min(now + START_WINDOW_MS, expiryOf(trigger) ?? Infinity);
  const until = leaseMs === undefined ? startBy + delivery.timeoutMs : now + leaseMs;
  return {
    type: 'TriggerFired',
    triggerId: trigger.triggerId,
    caller,
    key,
    attempt: trigger.attempts + 1,
    fireAt,
    dueAt: trigger.statusAt,
    lease: { number: trigger.leases + 1, until },
    delivery,
    schedule,
    traceparent,
    tracestate: trigger.registration.tracestate,
    precise: trigger.registration.precise,
    waitedFor: waitedFor ?? null,
  };
}
