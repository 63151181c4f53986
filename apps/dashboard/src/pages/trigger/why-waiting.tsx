import type { TriggerView } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { useNow } from '../../components/time';
import { Link } from '../../shell/address';
import { durationText, msOf } from '../../text/time';

const SHORTEST_SHOWN_MS = 1000;

/** Says why a trigger that is due has not been sent. Only its partition's owner can know that. */
export function WhyWaiting({ trigger }: { readonly trigger: TriggerView }): ReactNode {
  const overdueMs = useNow() - msOf(trigger.nextAttemptAt ?? trigger.fireAt);
  if (trigger.waitingFor === undefined) return null;
  return (
    <p className="notice warn">
      <strong>
        {overdueMs < SHORTEST_SHOWN_MS ? 'Due now.' : `Overdue by ${durationText(overdueMs)}.`}
      </strong>{' '}
      {trigger.waitingFor.detail} <Link to="/queues">See the queues and destinations</Link>
    </p>
  );
}
