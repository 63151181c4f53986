import type { GroupOptions, Membership } from './group';
import type { Appended, TopicPartition } from './log';

/** The most that a compressed batch may expand to. Clients' defaults keep a batch within 1 MiB. */
export const MAX_EXPANDED_BATCH_BYTES = 16 * 2 ** 20;
/** The largest record that is read, with its key and headers. */
export const MAX_READ_RECORD_BYTES = 2 * 2 ** 20;

export const MAX_READ_HEADERS = 1000;

export interface ForeignHeader<Value = Buffer> {
  readonly name: string;
  readonly value: Value | null;
}

export interface ForeignRecord {
  readonly key?: Buffer;
  /** Null is a tombstone. */
  readonly value: Buffer | null;
  /** Text is written as UTF-8. */
  readonly headers?: readonly ForeignHeader<Buffer | string>[];
}

export interface ReadRecord extends ForeignRecord {
  readonly type: 'Record';
  readonly offset: number;
  readonly headers: readonly ForeignHeader[];
  /** The same at every reading. It is -1 if a producer gave none. */
  readonly timestamp: number;
  /** False if the topic keeps its producers' timestamps, which can be anything. */
  readonly isAppendTime: boolean;
}

/** Stands in the place of records that cannot be read, from `offset` to `lastOffset` inclusive. */
export interface Unreadable {
  readonly type: 'Unreadable';
  readonly offset: number;
  readonly lastOffset: number;
  /** `deleted`: the topic's retention removed them before they were read. */
  readonly reason: 'corrupt' | 'too_large' | 'unsupported' | 'deleted';
  /** A sentence for the producer's owner, without its full stop. */
  readonly detail: string;
}

/** What shows later whether a partition still has the records that were read up to an offset. */
export interface Lineage {
  /** A topic that is deleted and made again gets another. Brokers before Kafka 2.8 give none. */
  readonly topicId?: string;
  /** That of the latest record read. Kafka raises it whenever it elects the partition's leader. */
  readonly leaderEpoch?: number;
}

/** All its entries have the same lineage. */
export interface ForeignPage extends Lineage {
  /**
   * Set on a page without entries, which takes the position back. `remade`: to the start of a new
   * topic of the same name. `truncated`: to the first offset that Kafka has lost, and will use again.
   */
  readonly rewound?: 'remade' | 'truncated';
  /** In offset order. There are none if the page only passes over aborted records or markers. */
  readonly entries: readonly (ReadRecord | Unreadable)[];
  /** The position to commit once the entries are dealt with. */
  readonly nextOffset: number;
}

/**
 * Reads the committed records of one partition, and stops short of a transaction that is open.
 * Offsets can have gaps. It waits, with a warning, while the topic is missing or forbidden. Its
 * offsets go back only after a page that is `rewound`.
 */
export interface ForeignCursor {
  /** Resolves with undefined once the cursor is closed. Never rejects. One call at a time. */
  next(): Promise<ForeignPage | undefined>;
  close(): void;
}

export interface ForeignAppendOptions {
  /** Asked just before the records would leave. If it says no, the append fails as unavailable. */
  readonly mayStart?: () => boolean;
}

/**
 * Topics that other programs read or write: Tocsin's public ones, and its callers' own. Nothing here
 * creates a topic, and no trouble with one delays the rest of the log.
 *
 * A call rejects with `TopicRefusedError` when the fault lies with the topic or the records, and
 * with `LogUnavailableError` when it lies with the log.
 *
 * No other program can reach the embedded log. It has only the public topics that were opened, and
 * refuses headers and tombstones.
 */
export interface ForeignTopics {
  /**
   * As of a few seconds ago at most: a topic can gain partitions.
   *
   * @param wanted A partition. If the remembered count leaves it out, a broker is asked again.
   */
  partitionCount(topic: string, wanted?: number): Promise<number>;

  /**
   * As `Log.append`. Appends that are made together travel together, in order, and yet one that is
   * refused does not fail the others. Nothing is sent after the call has settled.
   */
  append(
    to: TopicPartition,
    records: readonly ForeignRecord[],
    options?: ForeignAppendOptions,
  ): Promise<Appended>;

  /**
   * @param fromOffset Undefined for the oldest record that the partition has.
   * @param lineage That of the page which the offset came from.
   */
  follow(
    partition: TopicPartition,
    fromOffset: number | undefined,
    lineage?: Lineage,
  ): ForeignCursor;

  /**
   * As `Log.join`, and `Log.position` reads what it commits. A group is for one topic. Nobody is
   * assigned anything while the topic is missing or forbidden, and the group rebalances when its
   * partition count changes.
   */
  join(options: GroupOptions): Membership;
}
