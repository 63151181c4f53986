import type { CallerInput, Origin } from '@tocsin/domain';
import { type Deferred, deferred } from '@tocsin/system';
import { describeItem } from '../describe';
import type { World } from './world';

/** After a change of leader, a record can be stamped this much earlier than the one before it. */
const MAX_BACKWARD_MS = 300;
const REMADE = 0.1;

export interface SourceRecord extends Origin {
  readonly input: CallerInput;
}

export interface SourcePartition {
  /** Those of topics that were deleted stay here. Positions count these, and not offsets. */
  readonly records: SourceRecord[];
  /** Where the topic that now exists begins. */
  start: number;
  /** The inboxes have every record before this. */
  flushed: number;
  news: Deferred<void>;
}

export function nameOfRecord({ partition, offset, appendedAt }: Origin): string {
  return `requests[${partition}]@${offset} of ${appendedAt}`;
}

/** The intake topic. Its offsets have gaps, and now and then it is deleted and made again. */
export class SourceTopic {
  readonly partitions: readonly SourcePartition[];

  constructor(private readonly world: World) {
    this.partitions = world.topics.partitions.map(() => ({
      records: [],
      start: 0,
      flushed: 0,
      news: deferred(),
    }));
  }

  /** To any partition, whatever the request's key. */
  produce(input: CallerInput): void {
    const { clock, dice, topics } = this.world;
    const stored = dice.pick(this.partitions);
    const { records } = stored;
    const isRead = stored.flushed === records.length && records.length > stored.start;
    const isQuiet = records.every(({ appendedAt }) => appendedAt < clock.now() - MAX_BACKWARD_MS);
    if (isRead && isQuiet && dice.chance(REMADE)) {
      this.world.count('source topic made again');
      stored.start = records.length;
    }

    const [first, last] = [records[stored.start], records.at(-1)];
    const stampedAt = clock.now() - (dice.chance(0.1) ? dice.between(0, MAX_BACKWARD_MS) : 0);
    const record = {
      topic: topics.requests,
      partition: this.partitions.indexOf(stored),
      offset: first && last ? last.offset + dice.pick([1, 1, 1, 3]) : 0,
      appendedAt: stampedAt,
      input,
    };
    records.push(record);
    this.world.trace('producer', () => `${nameOfRecord(record)} ${describeItem(input)}`);
    stored.news.resolve();
    stored.news = deferred();
  }
}
