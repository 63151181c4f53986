import type { Event, Row } from '@tocsin/domain';
import { FrameFormat, RecordFormat, refuseIfFromLaterRelease } from './avro/record-format';
import type { InboxPosition } from './inbox-frames';
import type { FormatVersion } from './versions';

export interface ClaimFields {
  /** Random, so that a store can tell the journal that it was built from. */
  readonly claimId: string;
  /** Where the owner answers internal calls. */
  readonly address: string;
  /** The claim of the last complete snapshot that the writer knew of, or 0. */
  readonly restoreFrom: number;
}

export interface FrameHead {
  readonly epoch: number;
  readonly sequence: number;
  readonly at: number;
  readonly restoreFrom: number;
  /** Every input before this position has taken effect once this frame counts. */
  readonly inbox: InboxPosition;
}

export interface EventsHead extends FrameHead {
  /** Each type that occurs, so that a reader can pass over a frame without decoding it. */
  readonly eventTypes: readonly string[];
}

/** A complete snapshot: the offset of the claim that starts it, and when that was. */
export interface RestorePoint {
  readonly offset: number;
  readonly at: number;
}

export interface PageHead extends FrameHead {
  /** Only on a snapshot's last page: the snapshots that the journal holds, this one last. */
  readonly restorePoints: readonly RestorePoint[] | null;
}

export interface Claim extends ClaimFields {
  readonly type: 'Claim';
}

export interface EventFrame extends EventsHead {
  readonly type: 'EventFrame';
  readonly format: FormatVersion;
  /** Decodes its events, or only those of one type. */
  readonly events: (type?: Event['type']) => Event[];
}

export interface SnapshotPage extends PageHead {
  readonly type: 'SnapshotPage';
  readonly format: FormatVersion;
  readonly rows: () => Row[];
}

export type JournalRecord = Claim | EventFrame | SnapshotPage;

export const claimFormat = new RecordFormat<ClaimFields>('Claim');
export const eventFormat = new FrameFormat<EventsHead, Event>('EventFrame');
export const pageFormat = new FrameFormat<PageHead, Row>('SnapshotPage');

/** Undefined for another program's stray record. */
export function decodeJournalRecord(bytes: Buffer): JournalRecord | undefined {
  if (eventFormat.versionOf(bytes)) {
    const { format, head, items } = eventFormat.decodeFrame(bytes);
    return { type: 'EventFrame', format, ...head, events: items };
  }
  if (pageFormat.versionOf(bytes)) {
    const { format, head, items } = pageFormat.decodeFrame(bytes);
    return { type: 'SnapshotPage', format, ...head, rows: items };
  }
  if (claimFormat.versionOf(bytes)) return { type: 'Claim', ...claimFormat.decode(bytes) };
  refuseIfFromLaterRelease(bytes);
  return undefined;
}

export function eventsOfType<Type extends Event['type']>(
  frame: EventFrame,
  type: Type,
): Extract<Event, { type: Type }>[] {
  if (!frame.eventTypes.includes(type)) return [];
  return frame.events(type) as Extract<Event, { type: Type }>[];
}
