import { formatInstant, renderTrigger } from '@tocsin/contracts';
import type { Trigger, TriggerDeadLettered } from '@tocsin/domain';
import type { NewRecord } from '@tocsin/log';

/** Where an event lies in the journal, and when it was decided. */
export interface EventPlace {
  readonly offset: number;
  readonly index: number;
  readonly at: number;
}

/** The trigger as the API shows it, after the fields that every public event has. */
export function deadLetterRecord(event: TriggerDeadLettered, place: EventPlace): NewRecord {
  const { type, triggerId, registration, attempts, failures } = event;
  const envelope = JSON.stringify({
    // The same for a record that is published twice, so that consumers can drop the repeat.
    eventId: `${triggerId}-${place.offset}-${place.index}`,
    type,
    at: formatInstant(place.at),
    caller: registration.caller,
    key: null,
  });
  const trigger: Trigger = {
    type: 'Trigger',
    triggerId,
    registration,
    status: 'failed',
    statusAt: place.at,
    attempts,
    leases: attempts,
    releases: 0,
    cancelRequested: false,
    failures,
  };
  // Joined as text, since the payload's bytes must not pass through a parser.
  const json = `${envelope.slice(0, -1)},${renderTrigger(trigger).slice(1)}`;
  return { key: Buffer.from(triggerId), value: Buffer.from(json) };
}
