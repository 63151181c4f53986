import type { AnyVerdict, CallerInput, Input } from './commands';
import type { Decision } from './decision';
import type { Event, RefusalReason, RequestRefused } from './events';
import type { Source } from './rows';

/** The record of an intake topic that an input was made from. */
export interface Origin {
  readonly topic: string;
  readonly partition: number;
  readonly offset: number;
  readonly appendedAt: number;
}

/**
 * The source's row after this record is taken, or undefined if the record was taken before.
 *
 * Offsets decide, since append times can run backwards when a leader changes. There is one
 * exception. A record with an old offset, but a later append time than every record so far, can
 * only come from a topic that was deleted and made again, so the count starts over.
 */
export function sourceAfter(source: Source | undefined, origin: Origin): Source | undefined {
  if (!source) return sourceAt(origin, origin.appendedAt, null);

  const { appendedAt, remadeAfter } = source;
  if (origin.offset <= source.offset) {
    return origin.appendedAt > appendedAt
      ? sourceAt(origin, origin.appendedAt, appendedAt)
      : undefined;
  }
  if (remadeAfter !== null && origin.appendedAt <= remadeAfter) return undefined;
  return sourceAt(origin, Math.max(appendedAt, origin.appendedAt), remadeAfter);
}

function sourceAt(
  { topic, partition, offset }: Origin,
  appendedAt: number,
  remadeAfter: number | null,
): Source {
  return { type: 'Source', topic, partition, offset, appendedAt, remadeAfter };
}

/**
 * Adapts a decision for an input from Kafka. Its producer gets no answer, so it knows no id that
 * would need an alias, and a refusal has to be journaled for the producer to learn of it.
 */
export function eventsForSource(input: Input, origin: Origin, decision: Decision): Event[] {
  const events: Event[] = decision.events.filter(({ type }) => type !== 'TriggerAliased');
  const { verdict } = decision;
  const isPurge = input.type === 'CancelTrigger' && input.purge;
  const reason = verdict && reasonOf(verdict, isPurge);
  if (!reason) return events;

  const { topic, partition, offset } = origin;
  const named = namedBy(input as CallerInput);
  const triggerId = 'triggerId' in verdict ? verdict.triggerId : named.triggerId;
  return [
    ...events,
    { type: 'RequestRefused', topic, partition, offset, ...named, triggerId, reason },
  ];
}

function reasonOf(verdict: AnyVerdict, isPurge: boolean): RefusalReason | undefined {
  switch (verdict.type) {
    case 'IdempotencyKeyReused':
      return 'idempotency_key_reused';
    case 'KeyInUse':
      return 'key_in_use';
    case 'NotFound':
      return 'trigger_not_found';
    case 'NotUpdatable':
      return 'not_updatable';
    case 'InvalidUpdate':
      return verdict.fault;
    case 'ScheduleNotFound':
      return 'schedule_not_found';
    case 'ScheduleRunsElsewhere':
      return 'schedule_runs_elsewhere';
    case 'TooManyJobs':
      return 'too_many_jobs';
    case 'Failed':
      return 'internal_error';
    case 'AlreadyDelivered':
      return isPurge ? undefined : 'already_delivered';
    case 'AlreadyRejected':
      return isPurge ? undefined : 'already_rejected';
    default:
      return undefined;
  }
}

function namedBy(
  input: CallerInput,
): Pick<RequestRefused, 'caller' | 'triggerId' | 'key' | 'name'> {
  if ('registration' in input) {
    const { caller, key } = input.registration;
    return { caller, triggerId: null, key, name: null };
  }
  const ref = 'ref' in input ? input.ref : undefined;
  return {
    caller: input.caller,
    triggerId: ref?.type === 'ById' ? ref.triggerId : null,
    key: ref?.type === 'ByKey' ? ref.key : null,
    name: 'name' in input ? input.name : null,
  };
}
