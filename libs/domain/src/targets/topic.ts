import type { TargetRules } from './target-rules';

/** How a key picks a partition: as Kafka's Java client has it, or as librdkafka does. */
export const PARTITIONERS = ['murmur2', 'crc32'] as const;
export type Partitioner = (typeof PARTITIONERS)[number];
export const DEFAULT_PARTITIONER = 'murmur2';

export interface RecordHeader {
  readonly name: string;
  /** Sealed by the API and opened by the sender. Kafka tells a null value from an empty one. */
  readonly value: string | null;
  /** If so, the value in the clear is base64 of the bytes to send. */
  readonly isBinary: boolean;
}

export interface TopicTarget {
  readonly type: 'TopicTarget';
  readonly topic: string;
  /** The record's key, as text or as bytes. It has nothing to do with the trigger's key. */
  readonly key: string | Buffer | null;
  readonly headers: readonly RecordHeader[];
  /** They were given as a list. Only then does their order count, and can a name repeat. */
  readonly hasHeaderList: boolean;
  /** Null leaves the choice to the partitioner. */
  readonly partition: number | null;
  readonly partitioner: Partitioner;
}

export const topicRules: TargetRules<TopicTarget> = {
  addressOf: ({ topic }) => topic,
  destinationOf: ({ topic }) => `kafka:${topic}`,
  takesPayload: () => true,
  withoutEnvelope: (target) => target,
  mapSecrets(target, map) {
    if (target.headers.length === 0) return target;
    const headers = target.headers.map((header) =>
      header.value === null ? header : { ...header, value: map(header.value, header.name) },
    );
    return { ...target, headers };
  },
};
