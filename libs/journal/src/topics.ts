import type { TopicPartition, TopicSpec } from '@tocsin/log';

/** The names of one cluster's topics and groups. */
export class Topics {
  readonly processors: string;
  readonly dispatchers: string;
  readonly auditors: string;
  readonly control: TopicPartition;
  readonly dlq: TopicPartition;
  readonly inboxTopic: string;
  readonly journalTopic: string;

  constructor(
    prefix: string,
    readonly partitionCount: number,
  ) {
    this.processors = `${prefix}processor`;
    this.dispatchers = `${prefix}dispatcher`;
    this.auditors = `${prefix}audit`;
    this.control = { topic: `${prefix}control`, partition: 0 };
    this.dlq = { topic: `${prefix}dlq`, partition: 0 };
    this.inboxTopic = `${prefix}inbox`;
    this.journalTopic = `${prefix}journal`;
  }

  get partitions(): number[] {
    return Array.from({ length: this.partitionCount }, (_, partition) => partition);
  }

  get specs(): TopicSpec[] {
    return [
      { name: this.inboxTopic, partitions: this.partitionCount, kind: 'internal' },
      { name: this.journalTopic, partitions: this.partitionCount, kind: 'internal' },
      { name: this.control.topic, partitions: 1, kind: 'internal' },
      { name: this.dlq.topic, partitions: 1, kind: 'public' },
    ];
  }

  /** The groups that the journal is never trimmed ahead of. */
  get requiredReaders(): string[] {
    return [this.dispatchers, this.auditors];
  }

  inbox(partition: number): TopicPartition {
    return { topic: this.inboxTopic, partition };
  }

  journal(partition: number): TopicPartition {
    return { topic: this.journalTopic, partition };
  }
}
