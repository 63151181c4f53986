import {
  type AgendaEntry,
  entryOn,
  type Event,
  evolve,
  keyOf,
  laneOf,
  type Registration,
  type Row,
} from '@tocsin/domain';
import {
  decodeJournalRecord,
  type EventFrame,
  type InboxPosition,
  rowCodec,
  type SnapshotPage,
} from '@tocsin/journal';
import type { LogRecord } from '@tocsin/log';
import type { World } from '../world/world';

/** An event that counted. Times are true. */
export interface Happening {
  readonly event: Event;
  /** It was decided between these two. */
  readonly decidedAfter: number;
  readonly appendedAt: number;
  /** When the process that decided it took the partition from another. */
  readonly takeoverAt: number;
}

/** All that the journal says about one id. */
export interface Story {
  readonly triggerId: string;
  readonly happenings: Happening[];
  registration?: Registration;
}

/**
 * A partition's journal, replayed from its very first record. It has its own copy of the reader's
 * rule, since it must go on telling the truth when the real one is broken.
 */
export class Ledger {
  readonly rows = new Map<string, Row>();
  readonly stories = new Map<string, Story>();
  /** The start of the list of each lane and priority that has had a trigger. */
  readonly laneLists = new Map<string, AgendaEntry>();
  readonly takeoversAt: number[] = [];
  inbox: InboxPosition = { offset: 0, index: 0 };
  offset = 0;
  private epoch = -1;
  private sequence = 0;
  private owner = '';
  private pages = 0;
  private lastCounted = { offset: -1, appendedAt: 0 };
  private readonly leased = new Set<string>();

  /** Without a world it only replays: it counts nothing, and complains of nothing. */
  constructor(
    private readonly records: readonly LogRecord[],
    private readonly world?: World,
  ) {}

  readTo(endOffset = this.records.length): this {
    for (const record of this.records.slice(this.offset, endOffset)) this.read(record);
    return this;
  }

  private read({ offset, value, appendedAt }: LogRecord): void {
    this.offset = offset + 1;
    const record = decodeJournalRecord(value);
    if (!record) return this.world?.violate('diverged state', `record ${offset} is unreadable`);
    if (record.type === 'Claim') {
      if (record.address !== this.owner) {
        if (this.owner !== '') this.world?.count('takeover');
        this.takeoversAt.push(appendedAt);
      }
      [this.epoch, this.sequence, this.pages, this.owner] = [offset, 0, 0, record.address];
      this.lastCounted = { offset, appendedAt };
    } else if (record.epoch !== this.epoch) {
      this.world?.count('frame of a deposed owner');
    } else if (record.sequence !== this.sequence) {
      this.world?.count('repeated frame');
    } else {
      this.sequence++;
      this.inbox = record.inbox;
      if (record.type === 'EventFrame') this.apply(record, offset, appendedAt);
      else this.comparePage(record, offset);
      this.lastCounted = { offset, appendedAt };
    }
  }

  private apply(frame: EventFrame, offset: number, appendedAt: number): void {
    const { lastCounted, leased, rows, world } = this;
    const [events, { at }] = [frame.events(), frame];
    const decidedAfter = Math.max(lastCounted.appendedAt, at - (world?.scenario.maxSkewMs ?? 0));
    // An owner writes an empty frame only to cover a record that did not count.
    if (events.length === 0 && lastCounted.offset === offset - 1) {
      world?.violate('churn', `the frame at ${offset} is empty`);
    }
    for (const event of events) {
      for (const { key, row } of evolve(rows, event, at)) {
        if (row) rows.set(key, row);
        else rows.delete(key);
        if (row?.type === 'Trigger' && row.status === 'in_flight') leased.add(key);
        else leased.delete(key);
      }
      if (event.type === 'RowForgotten') world?.count('row forgotten');
      if (!('triggerId' in event)) continue;
      const { triggerId } = event;
      const story = this.stories.get(triggerId) ?? { triggerId, happenings: [] };
      this.stories.set(triggerId, story);
      story.happenings.push({
        event,
        decidedAfter,
        appendedAt,
        takeoverAt: this.takeoversAt.at(-1) ?? 0,
      });
      if (event.type !== 'TriggerRegistered') continue;
      story.registration = event.registration;
      const [lane, { priority }] = [laneOf(event.registration), event.registration];
      this.laneLists.set(`${lane} ${priority}`, { ...entryOn('lane'), lane, priority });
    }
    if (world && leased.size > world.scenario.settings.maxInFlight) {
      world.violate('promise 9', `${leased.size} leases are open in one partition`);
    }
  }

  private comparePage(page: SnapshotPage, offset: number): void {
    const { world } = this;
    if (!world) return;
    if (++this.pages > 1 && page.restorePoints) world.count('multi-page snapshot');
    for (const row of page.rows()) {
      const expected = this.rows.get(keyOf(row));
      if (expected && rowCodec.encode(expected).equals(rowCodec.encode(row))) continue;
      world.violate('diverged state', `the page at ${offset} is wrong about ${keyOf(row)}`);
    }
  }
}
