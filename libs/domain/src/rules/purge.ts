import type { Decision } from '../decision';
import { type Event, subjectOf } from '../events';
import type { Trigger } from '../rows';
import type { State } from '../state';
import { forgetKeysOf } from './forget';

export function purgeEvents(state: State, trigger: Trigger): Event[] {
  return [{ type: 'TriggerPurged', ...subjectOf(trigger) }, ...forgetKeysOf(state, trigger)];
}

/** The event that ends a trigger in flight, and then the purge that was waiting for it, if any. */
export function endWith(state: State, trigger: Trigger, event: Event): Decision {
  return { events: trigger.purgeRequested ? [event, ...purgeEvents(state, trigger)] : [event] };
}
