import type { Answer } from '@tocsin/cluster';
import type { Input } from '@tocsin/domain';
import {
  ClusterFormat,
  decodeInboxFrame,
  decodeJournalRecord,
  fitsFormat,
  type FormatVersion,
  NEWEST_FORMAT,
  OLDEST_FORMAT,
  rowCodec,
} from '@tocsin/formats';
import type { LogRecord, TopicPartition } from '@tocsin/log';
import { PartitionStore } from '@tocsin/store';
import type { Disk } from './disk';
import type { World } from './world';

const MAX_LAGS_MS = [20, 2000, 6000];
const EVERYTHING = { count: Infinity, bytes: Infinity };

/**
 * What one process knows of the cluster's format. It starts up to date, and hears of a raise late.
 *
 * A process of the release is this same code, held to what the release can read: the run fails if a
 * record, a row or an answer in a later format reaches it.
 */
export class ProcessFormat {
  readonly format = new ClusterFormat();

  constructor(
    private readonly world: World,
    private readonly name: string,
    private readonly isReleased: boolean,
  ) {
    const { clock, control, dice } = world;
    this.format.raiseTo(control.format);
    control.formatReaders.add((version) => {
      clock.after(dice.between(0, dice.pick(MAX_LAGS_MS)), () => this.format.raiseTo(version));
    });
  }

  /** As the API and the intake do, it reads the control topic before it turns an input away. */
  catchUpFor(input: Input): void {
    if (!fitsFormat(input, this.format.version)) this.format.raiseTo(this.world.control.format);
  }

  noteRecords({ topic }: TopicPartition, records: readonly LogRecord[]): void {
    const { format, isReleased, world } = this;
    if (!isReleased && format.version === NEWEST_FORMAT) return;
    const isInbox = topic === world.topics.inboxTopic;
    for (const { offset, value } of records) {
      const record = isInbox ? decodeInboxFrame(value) : decodeJournalRecord(value);
      if (!record || !('format' in record) || record.format === OLDEST_FORMAT) continue;
      this.expectReadable(record.format, `the record at ${offset} of ${topic}`);
      world.count(isInbox ? 'inbox frame ahead of the raise' : 'journal frame ahead of the raise');
    }
  }

  /** Rows travel in the format of the process that answers, which must be able to hold them. */
  noteAnswer(answer: Answer | undefined, from: ProcessFormat): void {
    if (!answer || !('found' in answer)) return;
    const { version } = from.format;
    for (const row of answer.found) if (row) rowCodec.encode(row, version);
    this.expectReadable(version, `an answer from ${from.name}`);
    if (this.isReleased !== from.isReleased) this.world.count('answer between versions');
  }

  async noteDisk(disk: Disk): Promise<void> {
    if (!this.isReleased) return;
    const copy = disk.copy();
    for (const partition of this.world.topics.partitions) {
      const store = new PartitionStore(copy, partition, this.format);
      for (const { key, value } of (await store.rowsAfter('', EVERYTHING)).rows) {
        this.expectReadable(rowCodec.versionOf(value), `the row ${key}`);
        this.world.count('release opened a used disk');
      }
    }
  }

  private expectReadable(version: FormatVersion, what: string): void {
    if (!this.isReleased || version === OLDEST_FORMAT) return;
    this.world.violate(
      'format',
      `${this.name} is the release, and met ${what} in format ${version}`,
    );
  }
}
