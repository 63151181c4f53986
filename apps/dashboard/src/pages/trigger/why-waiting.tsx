import type { DestinationList, QueueView, TriggerView } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { path } from '../../api/client';
import { useRead } from '../../api/hooks';
import { shownTargetOf } from '../../components/targets';
import { useNow } from '../../components/time';
import { Link } from '../../shell/address';
import { countText } from '../../text/numbers';
import { durationText, msOf } from '../../text/time';

const OVERDUE_AFTER_MS = 3000;

/** Says why a trigger that is due has not been sent. */
export function WhyWaiting({ trigger }: { readonly trigger: TriggerView }): ReactNode {
  const overdueMs = useNow() - msOf(trigger.nextAttemptAt ?? trigger.fireAt);
  if (overdueMs < OVERDUE_AFTER_MS) return null;
  return (
    <p className="notice warn">
      <strong>Overdue by {durationText(overdueMs)}.</strong> <Cause trigger={trigger} />{' '}
      <Link to="/queues">See the queues and destinations</Link>
    </p>
  );
}

function Cause({ trigger }: { readonly trigger: TriggerView }): ReactNode {
  const queue = useRead<QueueView>(path`/queues/${trigger.queue}`).data?.body;
  const name = shownTargetOf(trigger).destination;
  const { items } = useRead<DestinationList>('/destinations').data?.body ?? {};
  const destination = items?.find((each) => each.destination === name);

  if (queue?.paused) return 'Its queue is paused.';
  if (destination?.isPulled === false) return 'No worker is pulling its queue.';
  if (destination?.breaker === 'open') return "Its destination's circuit breaker is open.";
  if (queue && (queue.ratePerSecond ?? queue.concurrency) !== null) {
    return "It waits for its turn under its queue's limits.";
  }
  return destination && `Its destination has ${countText(destination.backlog, 'due trigger')}.`;
}
