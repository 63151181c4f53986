import type { CancelTrigger } from '../commands';
import type { Decision } from '../decision';
import { lookUp, type State } from '../state';

/** `Cancelled` promises that no attempt will start, so it is never said while a lease is open. */
export function cancel(state: State, command: CancelTrigger): Decision {
  const found = lookUp(state, command.caller, command.triggerId);
  if (!found) return { events: [], verdict: { type: 'NotFound' } };
  if (found.type === 'Rejection') return { events: [], verdict: { type: 'AlreadyRejected' } };

  const { triggerId } = found;
  switch (found.status) {
    case 'pending':
    case 'failed':
    case 'expired':
      return {
        events: [{ type: 'TriggerCancelled', triggerId, failure: null }],
        verdict: { type: 'Cancelled', triggerId },
      };
    case 'in_flight':
      return {
        events: found.cancelRequested ? [] : [{ type: 'TriggerCancelRequested', triggerId }],
        verdict: { type: 'InFlight', triggerId },
      };
    case 'cancelled':
      return { events: [], verdict: { type: 'Cancelled', triggerId } };
    case 'delivered':
      return { events: [], verdict: { type: 'AlreadyDelivered', triggerId } };
  }
}
