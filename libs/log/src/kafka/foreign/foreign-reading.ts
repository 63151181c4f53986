import { type Host, sleep } from '@tocsin/system';

import { TopicRefusedError } from '../../errors';
import type { Cluster } from '../cluster';
import { Code, refusal } from '../error-codes';
import type { Reading } from '../fetcher';
import type { Connection } from '../network';
import { Offsets } from '../offsets';
import type { FetchRequest, FetchResponse, RawRecords } from '../protocol';
import type { Directory } from './directory';
import type { KafkaForeignCursor } from './foreign-cursor';
import { topicRefusal } from './refusals';

const LOOK_AGAIN_MS = 1000;

/** Reads topics that other programs write to, where nothing is a reason to stop. */
export class ForeignReading implements Reading<KafkaForeignCursor, RawRecords> {
  private readonly offsets: Offsets;

  constructor(
    private readonly cluster: Cluster,
    private readonly directory: Directory,
    private readonly host: Host,
  ) {
    this.offsets = new Offsets(cluster, host.clock);
  }

  fetch(
    connection: Connection,
    request: FetchRequest,
    limitMs: number,
  ): Promise<FetchResponse<RawRecords>> {
    return connection.request('RawFetch', { ...request, isolationLevel: 1 }, limitMs);
  }

  deliver(cursors: readonly KafkaForeignCursor[], fromOffset: number, answer: RawRecords): void {
    for (const cursor of cursors) cursor.offer(fromOffset, answer);
  }

  findLeader({ partition }: KafkaForeignCursor): Promise<unknown> {
    return this.directory.leader(partition);
  }

  async lookInto(cursor: KafkaForeignCursor, code: number): Promise<void> {
    const { partition, name } = cursor;
    if (code === Code.topicAuthorizationFailed)
      throw topicRefusal(code, partition.topic, `read ${name}`);
    // Only metadata is believed about a topic being gone. It also finds a leader that has moved.
    await this.directory.describe(partition.topic);
    await this.directory.leader(partition);
    const isAboutPosition = code === Code.offsetOutOfRange || code === Code.corruptMessage;
    if (!isAboutPosition || !(await this.move(cursor, code))) throw refusal(code, `read ${name}`);
  }

  async cope(cursor: KafkaForeignCursor, error: unknown): Promise<boolean> {
    if (!(error instanceof TopicRefusedError)) return false;
    if (error.reason === 'missing') cursor.restart();
    if (cursor.trouble !== error.message && !cursor.closed) {
      this.host.logger.warn({ ...cursor.partition, reason: error.message }, 'Cannot read a topic');
    }
    cursor.trouble = error.message;
    await sleep(this.host.clock, LOOK_AGAIN_MS, this.cluster.closed);
    return true;
  }

  /** False if nothing is wrong with the position after all. */
  private async move(cursor: KafkaForeignCursor, code: number): Promise<boolean> {
    const { partition, offset } = cursor;
    const { start, end } = await this.offsets.range(partition);
    if (offset < start) {
      cursor.skipTo(start);
    } else if (offset > end) {
      const fields = { ...partition, offset, end };
      this.host.logger.warn(
        fields,
        'A topic ends before the position in it; reading it from its start',
      );
      cursor.restart();
    } else if (code === Code.corruptMessage && offset < end) {
      const detail = 'The broker cannot read its own copy of the record';
      cursor.passOver({
        type: 'Unreadable',
        offset,
        lastOffset: offset,
        reason: 'corrupt',
        detail,
      });
    } else {
      return false;
    }
    return true;
  }
}
