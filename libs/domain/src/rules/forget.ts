import { agendaEntriesOf, retentionMsOf } from '../agenda';
import { type Circumstances, type Decision, NOTHING } from '../decision';
import type { Event } from '../events';
import { keyOf, reservationFor } from '../rows';
import { holderOf, type State } from '../state';

export function forget(state: State, key: string, { now, retention }: Circumstances): Decision {
  const row = state.get(key);
  const entry = row && agendaEntriesOf(row, key)[0];
  if (!entry || entry.at + retentionMsOf(entry.agenda, retention) > now) return NOTHING;

  // An alias may be the only id that its caller knows, so it lasts as long as its trigger.
  if (row.type === 'Alias' && state.get(row.originalId)) {
    return { events: [{ type: 'TriggerAliased', triggerId: key, originalId: row.originalId }] };
  }

  const events: Event[] = [{ type: 'RowForgotten', key }];
  if (row.type === 'Trigger' && holderOf(state, row.registration)?.triggerId === key) {
    const reservation = reservationFor(key, row.registration);
    if (reservation) events.push({ type: 'RowForgotten', key: keyOf(reservation) });
  }
  return { events };
}
