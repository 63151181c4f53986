import { callerOf, type Event } from '@tocsin/domain';
import {
  ClusterFormat,
  decodeJournalRecord,
  FORMAT_VERSIONS,
  type FormatVersion,
  recordFormat,
  type SnapshotPage,
} from '@tocsin/formats';
import { admit, type JournalCheckpoint, NO_CLAIM_YET } from '@tocsin/journal';
import type { LogRecord } from '@tocsin/log';
import { decoding, type KeyValueStore, Table, type Write } from '@tocsin/store';
import { Floors } from './floors';
import { Keys, type RetentionName, timesUnder } from './keys';
import { recountQueues } from './queue-recount';
import { idIn, isRecorded, recordAfter, restoredRecord } from './recording';
import { retentionOf, Revision } from './revision';

/**
 * The layout of the keys, and the newest format of any record. History with a stamp that is not
 * known is rebuilt from the journal.
 */
const stampOf = (version: FormatVersion): string =>
  `1/${recordFormat.headerIn(version).toString('hex')}`;
/** The most ids that one step of forgetting reads. */
const FORGET_AT_ONCE = { count: 1000, bytes: 64 * 1024 };

export type Retentions = Readonly<Record<RetentionName, number>>;

export interface HistoryCheckpoint extends JournalCheckpoint {
  /** The time of the last frame. */
  readonly at: number;
  /** The journal began with a snapshot, which has not ended yet. */
  readonly restoring: boolean;
  /**
   * Where the journal ended when this history was begun. It answers no query until it gets there.
   */
  readonly completeAt: number;
}

interface Saved {
  readonly format: string;
  readonly checkpoint: HistoryCheckpoint;
  /** Release 0.1.0 leaves it out whenever it writes. */
  readonly countsQueues?: true;
}

type Step = { readonly at: number } & ({ readonly events: Event[] } | Pick<SnapshotPage, 'rows'>);

/** Writes one partition's history. Each call takes effect whole or not at all. */
export class PartitionHistory {
  readonly keys: Keys;
  readonly table: Table;
  floors = new Floors();
  /** It follows the journal, so that the release which wrote the journal can read this too. */
  private format = new ClusterFormat();
  private countsQueues = true;

  constructor(
    readonly store: KeyValueStore,
    partition: number,
  ) {
    this.keys = new Keys(partition);
    this.table = new Table(store, this.keys.prefix);
  }

  async checkpoint(): Promise<HistoryCheckpoint | undefined> {
    const [value] = await this.store.get([this.keys.checkpoint]);
    if (!value) return undefined;
    const { format, checkpoint, countsQueues } = decoding(
      () => JSON.parse(value.toString()) as Saved,
    );
    const version = FORMAT_VERSIONS.find((each) => stampOf(each) === format);
    if (version === undefined) return undefined;
    this.format.raiseTo(version);
    this.countsQueues = countsQueues === true;
    return checkpoint;
  }

  /** Does a page of any recount that it needs before it can project. Undefined once there is no more. */
  async recount(after: string): Promise<string | undefined> {
    return this.countsQueues ? undefined : recountQueues(this, after);
  }

  /** Throws everything away. The journal is only ever trimmed to a snapshot, so it starts with one. */
  async begin(startOffset: number, endOffset: number): Promise<HistoryCheckpoint> {
    await this.table.clear();
    this.countsQueues = true;
    this.floors = new Floors();
    this.format = new ClusterFormat();
    const position = { offset: startOffset, fence: NO_CLAIM_YET, claimId: '' };
    return { ...position, at: 0, restoring: startOffset > 0, completeAt: endOffset };
  }

  /** Takes the journal records that follow a checkpoint, and returns the one after them. */
  async project(
    from: HistoryCheckpoint,
    records: readonly Pick<LogRecord, 'offset' | 'value'>[],
  ): Promise<HistoryCheckpoint> {
    const checkpoint = { ...from };
    const steps: Step[] = [];
    for (const { offset, value } of records) {
      checkpoint.offset = offset + 1;
      const record = decodeJournalRecord(value);
      const fence = record && admit(checkpoint.fence, record, offset);
      if (!fence) continue;
      checkpoint.fence = fence;
      if (record.type === 'Claim') {
        checkpoint.claimId = record.claimId;
        continue;
      }
      checkpoint.at = record.at;
      this.format.raiseTo(record.format);
      if (record.type === 'EventFrame') steps.push({ at: record.at, events: record.events() });
      if (record.type !== 'SnapshotPage' || !checkpoint.restoring) continue;
      steps.push(record);
      checkpoint.restoring = record.restorePoints === null;
    }

    const { version } = this.format;
    const revision = new Revision(this, String(from.offset), version);
    await revision.load(idsKnownTo(steps));
    for (const step of steps) {
      if ('rows' in step) restore(revision, step);
      else for (const event of step.events) take(revision, event, step.at);
    }
    const value = Buffer.from(
      JSON.stringify({ format: stampOf(version), checkpoint, countsQueues: true } satisfies Saved),
    );
    await revision.commit([{ key: this.keys.checkpoint, value }]);
    return checkpoint;
  }

  /** Forgets some of what is past its retention, and returns whether there may be more. */
  async forget(retentions: Retentions, now: number): Promise<boolean> {
    const revision = new Revision(this, '', this.format.version);
    const writes: Write[] = [];
    const ids: string[] = [];
    for (const name of Object.keys(retentions) as RetentionName[]) {
      const range = timesUnder(this.keys.expiries(name), -Infinity, now - retentions[name]);
      for (const { key, value } of await this.store.scan(range, FORGET_AT_ONCE)) {
        const names = value.toString().split('\n');
        if (name !== 'rollUps') ids.push(...names);
        else writes.push(...names.map((rollUp) => ({ key: rollUp, value: undefined })));
        writes.push({ key, value: undefined });
      }
    }
    if (writes.length === 0) return false;

    await revision.load(ids);
    for (const id of ids) {
      // It may have been replayed since, or have ended again.
      const record = revision.get(id);
      const [name, from = Infinity] = (record && retentionOf(record)) ?? [];
      if (name && from + retentions[name] <= now) revision.set(id, undefined);
    }
    await revision.commit(writes);
    return true;
  }
}

/** The ids that may have a record already. */
function idsKnownTo(steps: readonly Step[]): string[] {
  const isNew = new Map<string, boolean>();
  for (const step of steps) {
    if ('rows' in step) {
      for (const { triggerId } of step.rows().filter(isRecorded)) {
        if (!isNew.has(triggerId)) isNew.set(triggerId, false);
      }
      continue;
    }
    for (const event of step.events) {
      const id = idIn(event);
      if (id !== undefined && !isNew.has(id)) isNew.set(id, event.type === 'TriggerRegistered');
    }
  }
  return [...isNew.keys()].filter((id) => !isNew.get(id));
}

function take(revision: Revision, event: Event, at: number): void {
  if (event.type === 'ScheduleDeleted') revision.runResults.forget(event.caller, event.name);
  const id = idIn(event);
  if (id === undefined) return;
  const before = revision.get(id);
  const after = recordAfter(before, event, at);
  if (after === before) return;
  revision.set(id, after);
  if (
    after?.row.type === 'Trigger' &&
    before?.row.type === 'Trigger' &&
    after.row.status !== before.row.status
  )
    revision.runResults.note(after.row);
  const entry = after?.timeline.at(-1);
  if (entry && after && after.row.type !== 'Alias') {
    revision.tallies.countEntry(callerOf(after.row), entry);
  }
}

/** A trigger that was registered since the snapshot began already has its whole timeline here. */
function restore(revision: Revision, { rows, at }: Pick<SnapshotPage, 'rows' | 'at'>): void {
  for (const row of rows().filter(isRecorded)) {
    if (!revision.get(row.triggerId)) revision.set(row.triggerId, restoredRecord(row, at));
  }
}
