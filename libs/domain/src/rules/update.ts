import type { UpdateTrigger } from '../commands';
import type { Decision } from '../decision';
import { patched } from '../patch';
import { lookUp, type State } from '../state';

/** A trigger between retries keeps its wait, unless the patch gives a time. */
export function update(state: State, { caller, ref, patch }: UpdateTrigger): Decision {
  const found = lookUp(state, caller, ref);
  if (!found) return { events: [], verdict: { type: 'NotFound' } };
  if (found.type === 'Rejection') return { events: [], verdict: { type: 'AlreadyRejected' } };

  const { triggerId, status, jobsBefore } = found;
  if (status !== 'pending' && status !== 'failed') {
    return { events: [], verdict: { type: 'NotUpdatable', triggerId, status } };
  }
  const registration = patched(found.registration, patch);
  if (typeof registration === 'string') {
    return { events: [], verdict: { type: 'InvalidUpdate', triggerId, fault: registration } };
  }

  const nextAttemptAt = status === 'failed' ? null : (patch.fireAt ?? found.statusAt);
  return {
    events: [
      {
        type: 'TriggerUpdated',
        triggerId,
        registration,
        jobsBefore,
        nextAttemptAt,
        isReplacement: false,
      },
    ],
    verdict: { type: 'Updated', triggerId, fireAt: registration.fireAt, status },
  };
}
