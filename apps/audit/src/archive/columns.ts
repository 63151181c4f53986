import { MASKED_VALUE } from '@tocsin/contracts';
import { type AttemptResult, attemptIn, destinationOf, isPulled } from '@tocsin/domain';
import type { FrameAt } from '@tocsin/journal';
import type { PublicRecord } from '@tocsin/public-topics';
import {
  type EventPosition,
  eventRecord,
  isPublic,
  type PublicEvent,
} from '../public-events/event-record';

export interface RowOptions {
  readonly partition: number;
  readonly withPayloads: boolean;
}

interface Row extends RowOptions, EventPosition, PublicRecord {
  readonly event: PublicEvent;
  readonly result: AttemptResult | undefined;
}

interface Column {
  readonly name: string;
  readonly type: 'STRING' | 'TIMESTAMP' | 'INT32' | 'INT64' | 'BYTE_ARRAY';
  readonly of: (row: Row) => string | number | bigint | Buffer | null | undefined;
}

/** Like a payload, these can hold anything of a caller's, credentials included. */
const CONTENT_FIELDS: readonly string[] = ['callbackUrl', 'response'];

/**
 * New facts go in `details`, and only where they apply. With a new column, a query over old and new
 * files would fail unless it asked for `union_by_name`. And during an upgrade, a file that an old
 * and a new process both write must come out the same.
 */
export const COLUMNS: readonly Column[] = [
  { name: 'event_id', type: 'STRING', of: (row) => row.envelope.eventId },
  { name: 'type', type: 'STRING', of: (row) => row.envelope.type },
  { name: 'decided_at', type: 'TIMESTAMP', of: (row) => row.at },
  { name: 'caller', type: 'STRING', of: (row) => row.envelope.caller },
  { name: 'trigger_id', type: 'STRING', of: (row) => row.envelope.triggerId },
  { name: 'key', type: 'STRING', of: (row) => row.envelope.key },
  { name: 'fire_at', type: 'TIMESTAMP', of: (row) => fireAtIn(row.event) },
  { name: 'destination', type: 'STRING', of: (row) => destinationIn(row.event) },
  { name: 'started_at', type: 'TIMESTAMP', of: (row) => row.result?.startedAt },
  { name: 'duration_ms', type: 'INT64', of: (row) => row.result && BigInt(row.result.durationMs) },
  { name: 'status_code', type: 'INT32', of: (row) => row.result?.statusCode },
  { name: 'error', type: 'STRING', of: (row) => row.result?.error },
  { name: 'details', type: 'STRING', of: detailsOf },
  { name: 'payload', type: 'BYTE_ARRAY', of: (row) => (row.withPayloads ? row.payload : null) },
  { name: 'journal_partition', type: 'INT32', of: (row) => row.partition },
  { name: 'journal_offset', type: 'INT64', of: (row) => BigInt(row.offset) },
  { name: 'event_index', type: 'INT32', of: (row) => row.index },
];

export function rowsOf({ offset, frame }: FrameAt, options: RowOptions): Row[] {
  return frame.events().flatMap((event, index) => {
    if (!isPublic(event)) return [];
    const position = { offset, index, at: frame.at };
    return [
      { ...options, ...position, ...eventRecord(event, position), event, result: attemptIn(event) },
    ];
  });
}

function fireAtIn(event: PublicEvent): number | null {
  if ('registration' in event) return event.registration.fireAt;
  return 'fireAt' in event ? event.fireAt : null;
}

function destinationIn(event: PublicEvent): string | null {
  if ('registration' in event)
    return destinationOf(event.registration.delivery.target, event.registration.queue);
  // An attempt does not name its queue, and that is a pulled trigger's destination.
  return 'delivery' in event && !isPulled(event) ? destinationOf(event.delivery.target, '') : null;
}

function detailsOf({ details, payloadType, withPayloads }: Row): string {
  const fields = { ...details, payloadType: payloadType === 'json' ? undefined : payloadType };
  return JSON.stringify(fields, withPayloads ? undefined : withoutContent);
}

/** A header may have one of those names, and it is masked already. */
const withoutContent = (name: string, value: unknown): unknown =>
  CONTENT_FIELDS.includes(name) && value !== MASKED_VALUE ? undefined : value;
