import {
  entryOn,
  entryOnList,
  type Event,
  evolve,
  type IndexEntry,
  isPulled,
  type Job,
  keyOf,
  laneOf,
  type Registration,
  type RequestRefused,
  type Row,
  runsKey,
  scheduleKey,
  tagKey,
  type Trigger,
} from '@tocsin/domain';
import {
  decodeJournalRecord,
  type EventFrame,
  type InboxPosition,
  NEWEST_FORMAT,
  rowCodec,
  type SnapshotPage,
} from '@tocsin/formats';
import type { LogRecord } from '@tocsin/log';
import type { World } from '../world/world';
import { type Turn, turnOf } from './terms';

/** Where and when an event counted. Times are true. */
export interface Moment {
  /** The journal offset of its frame, and its place among all of the partition's events. */
  readonly frame: number;
  readonly order: number;
  /** It was decided between these two. */
  readonly decidedAfter: number;
  readonly appendedAt: number;
  /** When the process that decided it took the partition from another. */
  readonly takeoverAt: number;
  readonly snapshotPagesBefore: number;
}

export interface LedgerEvent extends Moment {
  readonly event: Event;
  /** The trigger as the event left it. */
  readonly after: Trigger | undefined;
}

export interface JobStory {
  readonly starts: Moment[];
  end?: Moment & Pick<Job, 'task'>;
}

/** All that the journal says about one id. */
export interface Story {
  readonly triggerId: string;
  readonly ledgerEvents: LedgerEvent[];
  /** The latest, if the id became a trigger. */
  registration?: Registration;
  /** When its row was forgotten or purged. */
  gone?: Moment;
}

export type TriggerStory = Story & { readonly registration: Registration };

/** A trigger's row just before the event of this order. Undefined if it had none then. */
export function rowBefore({ ledgerEvents, gone }: Story, order: number): Trigger | undefined {
  if (gone && gone.order < order) return undefined;
  return ledgerEvents.findLast((ledgerEvent) => ledgerEvent.order < order)?.after;
}

/**
 * A partition's journal, replayed from its very first record. It has its own copy of the reader's
 * rule, since it must go on telling the truth when the real one is broken.
 */
export class Ledger {
  readonly rows = new Map<string, Row>();
  readonly stories = new Map<string, Story>();
  readonly jobs = new Map<string, JobStory>();
  readonly turns: Turn[] = [];
  readonly refusals: (RequestRefused & Moment)[] = [];
  /** How far each frame that counted had read the inbox. */
  readonly frames: { readonly offset: number; readonly inbox: InboxPosition }[] = [];
  /** The start of the list of each tag, schedule, and lane and priority, that has had a trigger. */
  readonly lists = new Map<string, IndexEntry>();
  readonly takeoversAt: number[] = [];
  inbox: InboxPosition = { offset: 0, index: 0 };
  offset = 0;
  private epoch = -1;
  private sequence = 0;
  private owner = '';
  private pages = 0;
  private allPages = 0;
  private order = 0;
  private lastCounted = { offset: -1, appendedAt: 0 };
  private readonly leased = new Set<string>();
  private readonly pulled = new Set<string>();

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
    const { lastCounted, leased, pulled, rows, world } = this;
    const [events, { at }] = [frame.events(), frame];
    const decidedAfter = Math.max(lastCounted.appendedAt, at - (world?.scenario.maxSkewMs ?? 0));
    // An owner writes an empty frame only to cover a record that did not count.
    if (events.length === 0 && lastCounted.offset === offset - 1) {
      world?.violate('churn', `the frame at ${offset} is empty`);
    }
    this.frames.push({ offset, inbox: frame.inbox });
    for (const event of events) {
      // The purge of an id that is not here is only passed on, for history.
      if (event.type === 'TriggerPurged' && !rows.has(event.triggerId)) continue;
      const before =
        event.type === 'ScheduleAdvanced' || event.type === 'ScheduleDeleted'
          ? rows.get(scheduleKey(event.caller, event.name))
          : undefined;
      for (const { key, row } of evolve(rows, event, at)) {
        if (row) rows.set(key, row);
        else rows.delete(key);
        for (const open of [leased, pulled]) open.delete(key);
        if (row?.type === 'Trigger' && row.status === 'in_flight')
          (isPulled(row.registration) ? pulled : leased).add(key);
      }
      if (event.type === 'RowForgotten') world?.count('row forgotten');
      this.note(event, before, {
        frame: offset,
        order: this.order++,
        decidedAfter,
        appendedAt,
        takeoverAt: this.takeoversAt.at(-1) ?? 0,
        snapshotPagesBefore: this.allPages,
      });
    }
    if (world && Math.max(leased.size, pulled.size / 4) > world.scenario.settings.maxInFlight) {
      world.violate(
        'promise 9',
        `${leased.size} and ${pulled.size} leases are open in one partition`,
      );
    }
  }

  private note(event: Event, before: Row | undefined, moment: Moment): void {
    const turn = turnOf(event, before, moment);
    if (turn) {
      this.turns.push(turn);
    } else if ('job' in event) {
      const story = this.jobs.get(event.job.jobId) ?? { starts: [] };
      this.jobs.set(event.job.jobId, story);
      if (event.type === 'JobStarted') story.starts.push(moment);
      if (event.type === 'JobEnded') story.end = { ...moment, task: event.job.task };
    } else if (event.type === 'RequestRefused') {
      this.refusals.push({ ...event, ...moment });
    } else if (event.type === 'RowForgotten') {
      const story = this.stories.get(event.key);
      if (story) story.gone = moment;
    } else if ('triggerId' in event) {
      const { triggerId } = event;
      const story = this.stories.get(triggerId) ?? { triggerId, ledgerEvents: [] };
      this.stories.set(triggerId, story);
      const row = this.rows.get(triggerId);
      story.ledgerEvents.push({
        ...moment,
        event,
        after: row?.type === 'Trigger' ? row : undefined,
      });
      if (event.type === 'TriggerPurged') story.gone = moment;
      if ('jobsBefore' in event) this.noteRegistration(story, event.registration);
    }
  }

  private noteRegistration(story: Story, registration: Registration): void {
    story.registration = registration;
    const { caller, priority, schedule, tags } = registration;
    const lists = tags.map((tag) => tagKey(caller, tag));
    if (schedule) lists.push(runsKey(caller, schedule.name));
    const inLane = {
      ...entryOn('lane'),
      lane: laneOf({ registration, bulkReplay: null }),
      priority,
    };
    for (const start of [inLane, ...lists.map((list) => entryOnList(list, 0, ''))]) {
      this.lists.set(`${start.lane} ${start.priority}`, start);
    }
  }

  private comparePage(page: SnapshotPage, offset: number): void {
    const { world } = this;
    if (!world) return;
    this.allPages++;
    if (++this.pages > 1 && page.restorePoints) world.count('multi-page snapshot');
    for (const row of page.rows()) {
      const expected = this.rows.get(keyOf(row));
      if (
        expected &&
        rowCodec.encode(expected, NEWEST_FORMAT).equals(rowCodec.encode(row, NEWEST_FORMAT))
      )
        continue;
      world.violate('diverged state', `the page at ${offset} is wrong about ${keyOf(row)}`);
    }
  }
}
