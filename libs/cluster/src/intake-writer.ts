import { type CallerInput, partitionOfInput, SHARD_COUNT, shardOfKey } from '@tocsin/domain';
import { InboxWriter, type Ticket } from '@tocsin/journal';
import type { TopicPartition } from '@tocsin/log';
import type { Context } from '@tocsin/runtime';
import type { Admission } from './admission';
import type { SourceWriter } from './gateway';
import type { InboxProgress } from './inbox-progress';

/** What a source shares with the other writers of its process. */
interface Shared {
  readonly admission: Admission;
  readonly progress: InboxProgress;
  readonly onClose: () => void;
}

/**
 * It never gives up on a frame to send a later one. An owner skips every offset below the highest
 * that it has seen, so the earlier frame could never be made up for.
 */
export class IntakeWriter implements SourceWriter {
  private readonly writer: InboxWriter;
  private readonly firstShard: number;
  /** A topic takes its turn as one caller does. No caller's id has a space. */
  private readonly sender: string;
  /**
   * The last frame for each partition. Frames are logged in order, so `flush` waits only for these.
   */
  private readonly lastFrames = new Map<number, Ticket['logged']>();

  constructor(
    private readonly context: Context,
    private readonly source: TopicPartition,
    private readonly shared: Shared,
  ) {
    this.writer = new InboxWriter(context, { patienceMs: Infinity });
    this.firstShard = shardOfKey(source.topic, String(source.partition));
    this.sender = `topic ${source.topic}`;
  }

  admit(recordBytes: number): Promise<boolean> {
    return this.shared.admission.admit(this.sender, recordBytes);
  }

  freeShardAt(offset: number): number {
    return (this.firstShard + offset) % SHARD_COUNT;
  }

  add({ offset, appendedAt }: { offset: number; appendedAt: number }, input: CallerInput): void {
    const { topics } = this.context;
    const { topic, partition } = this.source;
    const origin = { topic, partition, offset, appendedAt };
    const partitions =
      input.type === 'CancelTag'
        ? topics.partitions
        : [partitionOfInput(input, topics.partitionCount)];
    const { admission, progress } = this.shared;
    const bytesBefore = this.writer.backlogBytes;
    for (const to of partitions) {
      const ticket = this.writer.add(to, input, origin);
      this.lastFrames.set(to, ticket.logged);
      progress.note(to, ticket);
    }
    admission.count(this.sender, partitions.length, this.writer.backlogBytes - bytesBefore);
  }

  async flush(): Promise<boolean> {
    return !(await Promise.all(this.lastFrames.values())).includes(undefined);
  }

  close(): Promise<void> {
    this.shared.onClose();
    return this.writer.close(0);
  }
}
