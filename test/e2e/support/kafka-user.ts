import { afterAll } from '@jest/globals';
import {
  type Admin,
  type CompressionTypes,
  Kafka,
  logLevel,
  type Message,
  Partitioners,
  type Producer,
  type ProducerConfig,
} from 'kafkajs';
import { testBrokers, uniquePrefix } from '../../kafka';
import { Watched } from '../../support/watched';
import { until } from './until';

export interface Rejection {
  readonly caller: string | null;
  readonly key: string | null;
  readonly source: { readonly topic: string; readonly partition: number; readonly offset: number };
  readonly problem: { readonly code: string; readonly detail: string };
}

export const messageOf = (request: object, partition = 0): Message => ({
  value: JSON.stringify(request),
  partition,
});

/** Another program on the shared brokers, until the end of the enclosing `describe`. */
export class KafkaUser {
  readonly admin: Admin;
  private readonly kafka = new Kafka({ brokers: testBrokers(), logLevel: logLevel.NOTHING });
  private readonly clients: { disconnect(): Promise<void> }[] = [];
  private plainProducer: Promise<Producer> | undefined;

  constructor() {
    this.admin = this.kafka.admin();
    this.clients.push(this.admin);
    afterAll(() => Promise.all(this.clients.map((client) => client.disconnect())));
  }

  async producer(config?: ProducerConfig): Promise<Producer> {
    const createPartitioner = Partitioners.DefaultPartitioner;
    const producer = this.kafka.producer({ createPartitioner, ...config });
    this.clients.push(producer);
    await producer.connect();
    return producer;
  }

  /** Resolves to the first message's offset. */
  async send(topic: string, messages: Message[], compression?: CompressionTypes): Promise<number> {
    const producer = await (this.plainProducer ??= this.producer());
    const [first] = await producer.send({ topic, messages, compression });
    return Number(first?.baseOffset);
  }

  /** It has one partition, and is ready for records. */
  async createTopic(topic: string, settings: Record<string, string> = {}): Promise<void> {
    const configEntries = Object.entries(settings).map(([name, value]) => ({ name, value }));
    const topics = [{ topic, numPartitions: 1, configEntries }];
    await until(() => this.admin.createTopics({ waitForLeaders: false, topics }), Boolean);
    await until(() => this.admin.fetchTopicOffsets(topic).catch(() => undefined), Boolean);
  }

  /** The sum of a group's positions. */
  async committed(groupId: string, topic: string): Promise<number> {
    const [found] = await this.admin.fetchOffsets({ groupId, topics: [topic] });
    return sum(found?.partitions ?? []);
  }

  /** Resolves once the group's positions have reached the topic's present end. */
  async drained(groupId: string, topic: string): Promise<void> {
    const end = sum(await this.admin.fetchTopicOffsets(topic));
    await until(
      () => this.committed(groupId, topic),
      (committed) => committed >= end,
    );
  }

  async rejections(prefix: string): Promise<Watched<Rejection>> {
    const rejections = new Watched<Rejection>();
    const consumer = this.kafka.consumer({ groupId: uniquePrefix(), maxWaitTimeInMs: 500 });
    this.clients.push(consumer);
    await consumer.subscribe({ topic: `${prefix}rejections`, fromBeginning: true });
    await consumer.run({
      eachMessage: ({ message }) => {
        rejections.push(JSON.parse(String(message.value)) as Rejection);
        return Promise.resolve();
      },
    });
    return rejections;
  }
}

function sum(partitions: readonly { offset: string }[]): number {
  return partitions.reduce((total, { offset }) => total + Math.max(Number(offset), 0), 0);
}
