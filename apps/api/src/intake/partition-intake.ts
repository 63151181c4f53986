import type { SourceWriter } from '@tocsin/cluster';
import type { AssignedPartition, ForeignCursor, ForeignPage, TopicPartition } from '@tocsin/log';
import { backoffMs, deferred, sleep, within } from '@tocsin/system';
import type { HandleBatch, IntakeRecord } from './intake-batch';
import type { IntakeContext } from './intake-context';
import {
  type IntakePosition,
  intakePositionOf,
  needsNewSince,
  positionOf,
} from './intake-position';
import { intakeRecordOf } from './intake-record';
import { insist, PositionCommitter } from './position-committer';
import { tellOfRefusals } from './refusal-notices';

/** For the batch in hand. What is cut short is read again by the next member, to no effect. */
export const FINISH_WITHIN_MS = 2000;
/** A batch is admitted, and written to the inbox, as a whole. */
const MAX_BATCH_RECORDS = 500;
/** The records before one that waits longer for the registry go on without it. */
const DECODE_PATIENCE_MS = 50;
/** Well under the second's worth that a rate limit saves up, so that none of the rate is lost. */
const RATE_PAUSE_MS = 200;

export interface Share {
  readonly group: string;
  readonly topic: string;
  readonly boundCaller: string | undefined;
  readonly assigned: AssignedPartition;
}

/** Takes in one partition, a batch at a time and in order, until `stopping` aborts. */
export class PartitionIntake {
  private readonly context: IntakeContext;
  private readonly source: TopicPartition;
  private readonly writer: SourceWriter;
  private readonly committer: PositionCommitter;
  private readonly givingUp = new AbortController();
  private cursor: ForeignCursor | undefined;
  private hasToldOfTimes = false;
  private latestAppendedAt = 0;
  /** Records that replace lost ones must look later to owners, even if their leader's clock is slow. */
  private earliestAppendedAt = 0;

  constructor(
    context: IntakeContext,
    private readonly share: Share,
    private readonly handle: HandleBatch,
    private readonly stopping: AbortSignal,
  ) {
    const { topic, assigned } = share;
    this.source = { topic, partition: assigned.partition };
    this.context = { ...context, logger: context.logger.child({ ...this.source }) };
    this.writer = context.gateway.openSource(topic, assigned.partition);
    this.committer = new PositionCommitter(
      this.context,
      assigned,
      this.givingUp.signal,
      this.stopReading,
    );
  }

  async run(): Promise<void> {
    const { clock } = this.context;
    const finished = this.read().finally(() => this.committer.stored());
    const stopped = deferred();
    this.stopping.addEventListener('abort', () => stopped.resolve());
    try {
      await Promise.race([finished, stopped.promise]);
      this.stopReading();
      await within(clock, FINISH_WITHIN_MS, finished);
    } finally {
      this.stopReading();
      this.givingUp.abort();
      await this.writer.close();
    }
  }

  private readonly stopReading = (): void => this.cursor?.close();

  private async read(): Promise<void> {
    const { context, source, stopping } = this;
    const { log } = context;
    const position = await insist(context, stopping, () => log.position(this.share.group, source));
    stopping.throwIfAborted();
    // From 0, and not from wherever the topic now starts, so that no deleted record goes unreported.
    const offset = position?.offset ?? 0;
    let reached = position && intakePositionOf(position);
    const cursor = (this.cursor = log.foreign.follow(source, offset, reached));
    context.logger.info({ offset }, 'Taking requests');

    for (let page = await cursor.next(); page; page = await cursor.next()) {
      const { entries, nextOffset, topicId, leaderEpoch } = page;
      const start = { offset: entries[0]?.offset ?? nextOffset, topicId, leaderEpoch };
      const since =
        reached && !needsNewSince(reached, page) ? reached.since : await this.begin(start, reached);
      if (page.rewound === 'truncated') this.earliestAppendedAt = this.latestAppendedAt + 1;
      if (entries.length > 0) await this.takePage(page, { ...start, since });
      reached = { ...start, since, offset: nextOffset };
      await this.advance(reached);
    }
  }

  /** Whoever reads these records again must use the same `since`, so it is stored before any is. */
  private async begin(
    start: Omit<IntakePosition, 'since'>,
    before: IntakePosition | undefined,
  ): Promise<number> {
    const since = Math.max(this.context.clockCheck.now(), (before?.since ?? 0) + 1);
    await this.advance({ ...start, since });
    await this.committer.stored();
    return since;
  }

  private advance(position: IntakePosition): Promise<void> {
    return this.committer.advance(positionOf(position, this.context.format.version));
  }

  private async takePage({ entries }: ForeignPage, start: IntakePosition): Promise<void> {
    const { clock, clockCheck, decoder } = this.context;
    const reading = { topic: this.source.topic, readAt: clockCheck.now(), since: start.since };
    this.report(entries);
    await this.catchUp();

    const batch: IntakeRecord[] = [];
    for (const entry of entries) {
      const decoding = intakeRecordOf(entry, reading, decoder, this.stopping);
      const decoded = await within(clock, DECODE_PATIENCE_MS, decoding);
      if (!decoded || batch.length === MAX_BATCH_RECORDS)
        await this.takeAll(batch.splice(0), start);
      batch.push(decoded ?? (await decoding));
    }
    await this.takeAll(batch, start);
  }

  /** Once for a page. Each record is then judged by settings at least as new as itself. */
  private async catchUp(): Promise<void> {
    const { clock, control, log } = this.context;
    // While the log needs an operator, records are safer where they are.
    const isReady = async () => log.faults.first === undefined && (await control.catchUp());
    for (let failures = 0; !(await isReady()); failures++) {
      await sleep(clock, backoffMs(failures), this.stopping);
      this.stopping.throwIfAborted();
    }
  }

  private async takeAll(batch: readonly IntakeRecord[], start: IntakePosition): Promise<void> {
    for (let records = batch; records.length > 0;) {
      records = await this.take(records, start);
      if (records.length > 0) await sleep(this.context.clock, RATE_PAUSE_MS, this.stopping);
    }
  }

  /** Resolves, once the others are in the log, to the records that have to wait. */
  private async take(
    records: readonly IntakeRecord[],
    start: IntakePosition,
  ): Promise<readonly IntakeRecord[]> {
    const { source, writer } = this;
    // While the owners are behind, records wait in their own topic.
    const isAdmitted = await writer.admit(records.reduce((sum, { bytes }) => sum + bytes, 0));
    this.stopping.throwIfAborted();
    if (!isAdmitted) return records;
    const { inputs, refused, deferred } = await this.handle({
      source,
      boundCaller: this.share.boundCaller,
      records,
      freeShardAt: (offset) => writer.freeShardAt(offset),
    });
    await this.committer.reject(refused);
    tellOfRefusals(this.context, refused, this.share.boundCaller);
    for (const { record, input } of inputs) {
      const appendedAt = Math.max(record.appendedAt, this.earliestAppendedAt);
      this.latestAppendedAt = Math.max(this.latestAppendedAt, appendedAt);
      writer.add({ offset: record.offset, appendedAt }, input);
    }
    if (!(await writer.flush())) throw new Error('Expected the gateway to outlast the intake');
    const last = records[records.length - deferred.length - 1];
    if (last) await this.advance({ ...start, offset: last.offset + 1 });
    return deferred;
  }

  private report(entries: ForeignPage['entries']): void {
    const { logger } = this.context;
    for (const entry of entries) {
      if (entry.type === 'Unreadable' && entry.reason === 'deleted') {
        const { offset, lastOffset } = entry;
        logger.error({ offset, lastOffset }, 'Requests were deleted before they were read');
      }
      if (entry.type === 'Record' && !entry.isAppendTime && !this.hasToldOfTimes) {
        this.hasToldOfTimes = true;
        logger.warn({}, 'Delays count from reading, since the topic does not use LogAppendTime');
      }
    }
  }
}
