import {
  addressOf,
  attemptIn,
  callerOf,
  type Delivery,
  type Event,
  evolve,
  FIRST_ENTRIES_KEPT,
  type HistoryRecord,
  mapSecrets,
  MAX_TIMELINE_ENTRIES,
  type Registration,
  type Row,
  type TimelineEntry,
} from '@tocsin/domain';

/** The id of the record that an event is about, if it is about one. */
export function idIn(event: Event): string | undefined {
  if (event.type === 'RowImported') return isRecorded(event.row) ? event.row.triggerId : undefined;
  if (event.type === 'RequestRefused' || !('triggerId' in event)) return undefined;
  return event.triggerId;
}

export function isRecorded(row: Row | undefined): row is HistoryRecord['row'] {
  return row?.type === 'Trigger' || row?.type === 'Rejection' || row?.type === 'Alias';
}

/** A record after an event about it. Its row moves by the same rule as in a partition's owner. */
export function recordAfter(
  record: HistoryRecord | undefined,
  event: Event,
  at: number,
): HistoryRecord | undefined {
  if (event.type === 'TriggerPurged') {
    // An owner that has forgotten an id passes on anyone's purge of it.
    const isTheirs = record && record.row.type !== 'Alias' && callerOf(record.row) === event.caller;
    return isTheirs ? undefined : record;
  }
  const row = evolve({ get: () => record?.row }, event, at)[0]?.row;
  if (!isRecorded(row)) return record;
  if (row.type === 'Alias') return { row, timeline: [], omitted: 0 };
  // A long job's heartbeats would push all else off its timeline.
  if (record && event.type === 'LeaseExtended') return { ...record, row };

  const entry = entryOf(record, event, at);
  if (!record) return { row, timeline: [entry], omitted: 0 };
  const timeline = record.timeline.concat(entry);
  const excess = Math.max(0, timeline.length - MAX_TIMELINE_ENTRIES);
  if (excess > 0) timeline.splice(FIRST_ENTRIES_KEPT, excess);
  return { row, timeline, omitted: record.omitted + excess };
}

/** For a row from a snapshot, whose events the journal no longer has. */
export function restoredRecord(row: HistoryRecord['row'], at: number): HistoryRecord {
  return { row, timeline: row.type === 'Alias' ? [] : [blank('TriggerRestored', at)], omitted: 0 };
}

type Draft = { -readonly [Name in keyof TimelineEntry]: TimelineEntry[Name] };

function blank(type: TimelineEntry['type'], at: number): Draft {
  return {
    type,
    at,
    fireAt: null,
    isReplacement: null,
    attempt: null,
    dueAt: null,
    result: null,
    reason: null,
    nextAttemptAt: null,
  };
}

function entryOf(before: HistoryRecord | undefined, event: Event, at: number): TimelineEntry {
  const type = event.type === 'RowImported' ? 'TriggerImported' : event.type;
  const entry = blank(type as TimelineEntry['type'], at);
  switch (event.type) {
    case 'TriggerRegistered':
      entry.fireAt = event.registration.fireAt;
      return entry;
    case 'TriggerUpdated': {
      const { registration, isReplacement, nextAttemptAt } = event;
      const reason =
        before?.row.type === 'Trigger'
          ? changeBetween(before.row.registration, registration)
          : null;
      return { ...entry, fireAt: registration.fireAt, isReplacement, nextAttemptAt, reason };
    }
    case 'TriggerFired':
      entry.attempt = event.attempt;
      entry.dueAt = event.dueAt;
      entry.reason = event.waitedFor;
      return entry;
    case 'LeaseReleased':
      return { ...entry, reason: event.reason, nextAttemptAt: event.nextAttemptAt };
    case 'TriggerReplayed':
      return { ...entry, nextAttemptAt: event.registration.fireAt };
    case 'TriggerRetried':
      entry.nextAttemptAt = event.nextAttemptAt;
      return withResult(entry, before, event);
    default:
      return withResult(entry, before, event);
  }
}

function withResult(entry: Draft, before: HistoryRecord | undefined, event: Event): TimelineEntry {
  const result = attemptIn(event);
  if (!result || before?.row.type !== 'Trigger') return entry;
  const { attempts } = before.row;
  // One that was given up behind a breaker has an error, though no attempt was made.
  if (event.type === 'TriggerDeadLettered' && event.attempts === attempts) {
    return { ...entry, reason: result.error };
  }
  entry.result = result;
  entry.attempt = attempts + 1;
  // A late success can come after a lease that was issued since it started.
  entry.dueAt =
    before.timeline.findLast(
      ({ type, dueAt }) => type === 'TriggerFired' && dueAt !== null && dueAt <= result.startedAt,
    )?.dueAt ?? null;
  return entry;
}

/** In words. A payload or a header may be secret, so only its name is given. The time has a field of its own. */
function changeBetween(before: Registration, after: Registration): string | null {
  const [was, is] = [before.delivery, after.delivery];
  const [from, to] = [addressOf(was.target), addressOf(is.target)];
  const isSamePayload =
    was.payload && is.payload ? was.payload.equals(is.payload) : was.payload === is.payload;
  const withoutSecrets = ({ target }: Delivery) => JSON.stringify(mapSecrets(target, () => ''));
  const changes = [
    from !== to && `target: ${from} → ${to}`,
    from === to && withoutSecrets(was) !== withoutSecrets(is) && "the target's settings",
    !isSamePayload && 'the payload',
    before.priority !== after.priority && `priority: ${before.priority} → ${after.priority}`,
  ];
  return changes.filter(Boolean).join('; ') || null;
}
