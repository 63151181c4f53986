import type { ImportRow } from '../commands';
import { type Circumstances, type Decision, NOTHING } from '../decision';
import type { Event } from '../events';
import { hasEnded, reservationFor, type Trigger } from '../rows';
import { holderOf, type State } from '../state';

/** What is here already stays as it is, so an import can be run again. */
export function importRow(state: State, { row }: ImportRow, { now }: Circumstances): Decision {
  if (state.get(row.triggerId)) return NOTHING;
  if (row.type !== 'Trigger') return { events: [{ type: 'RowImported', row }] };

  const events: Event[] = [{ type: 'RowImported', row: withoutLease(row, now) }];
  const reservation = reservationFor(row.triggerId, row.registration);
  const holder = holderOf(state, row.registration);
  if (reservation && (!holder || (hasEnded(holder) && holder.triggerId < row.triggerId))) {
    events.push({ type: 'RowImported', row: reservation });
  }
  return { events };
}

/** No dispatcher of this cluster holds a lease that another cluster issued. */
function withoutLease(trigger: Trigger, now: number): Trigger {
  if (trigger.status !== 'in_flight') return trigger;
  return trigger.cancelRequested
    ? { ...trigger, status: 'cancelled', statusAt: now }
    : { ...trigger, status: 'pending', statusAt: Math.max(now, trigger.registration.fireAt) };
}
