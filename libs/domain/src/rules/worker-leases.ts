import type { Decision, DecisionContext } from '../decision';
import type { Event } from '../events';
import { isCurrentLease, type Trigger } from '../rows';
import { type State, triggerAt } from '../state';
import type { TriggerStatus } from '../trigger';
import type { ExtendLease, FinishLease, LeaseRef, ReleaseLease } from '../worker-commands';
import { backoffMs, endAttempt } from './record-attempt';
import { release } from './release-lease';

/*
 * Only the open lease counts. A repeat changes nothing either, but it is told apart from a stale
 * receipt for as long as the row shows that the first call took effect.
 */

const STALE: Decision = { events: [], verdict: { type: 'StaleLease' } };

const STATUS_AFTER: Partial<Record<Event['type'], TriggerStatus>> = {
  TriggerDelivered: 'delivered',
  TriggerDeadLettered: 'failed',
  TriggerCancelled: 'cancelled',
  TriggerExpired: 'expired',
};

export function finishLease(state: State, input: FinishLease, when: DecisionContext): Decision {
  const { lease, result, delayMs, isFinal } = input;
  const trigger = triggerOf(state, input);
  if (!trigger) return STALE;
  if (isCurrentLease(trigger, lease)) {
    const retryInMs = () => (isFinal ? null : (delayMs ?? backoffMs(trigger, when.random())));
    return ended(endAttempt(state, trigger, result, retryInMs));
  }
  const isRepeat =
    result.error === null
      ? trigger.status === 'delivered' && trigger.leases === lease
      : trigger.failures.some(
          ({ startedAt, error }) => startedAt === result.startedAt && error === result.error,
        );
  return isRepeat ? repeated(trigger) : STALE;
}

export function releaseLease(
  state: State,
  input: ReleaseLease,
  { now }: DecisionContext,
): Decision {
  const trigger = triggerOf(state, input);
  if (trigger?.leases !== input.lease) return STALE;
  if (trigger.status === 'in_flight')
    return ended(release(state, trigger, 'the worker released it', now + input.delayMs));
  const isRepeat =
    trigger.status === 'cancelled' || (trigger.status === 'pending' && trigger.releases > 0);
  return isRepeat ? repeated(trigger) : STALE;
}

export function extendLease(state: State, input: ExtendLease): Decision {
  const trigger = triggerOf(state, input);
  if (!trigger || !isCurrentLease(trigger, input.lease)) return STALE;
  const { triggerId, statusAt, cancelRequested } = trigger;
  const until = Math.max(statusAt, input.until);
  return {
    events: until > statusAt ? [{ type: 'LeaseExtended', triggerId, until }] : [],
    verdict: { type: 'LeaseRenewed', until, cancelRequested },
  };
}

function triggerOf(state: State, { caller, triggerId }: LeaseRef): Trigger | undefined {
  const trigger = triggerAt(state, triggerId);
  return trigger?.registration.caller === caller ? trigger : undefined;
}

function ended({ events }: Decision): Decision {
  const [first] = events;
  const status = (first && STATUS_AFTER[first.type]) ?? 'pending';
  return { events, verdict: { type: 'LeaseEnded', status } };
}

function repeated({ status }: Trigger): Decision {
  return { events: [], verdict: { type: 'LeaseEnded', status } };
}
