export interface KafkaTls {
  /** PEM text. Without `ca`, the system's authorities are trusted. */
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
}

export interface KafkaSasl {
  readonly mechanism: 'plain' | 'scram-sha-256' | 'scram-sha-512';
  readonly username: string;
  readonly password: string;
}

export interface KafkaSettings {
  /** `HOST:PORT` of one or more brokers. */
  readonly brokers: readonly string[];
  readonly tls?: KafkaTls;
  readonly sasl?: KafkaSasl;
  readonly createTopics: boolean;
  /** For topics that Tocsin creates. Without it: three, or every broker if there are fewer. */
  readonly replicationFactor?: number;
  /** How long a group waits for a silent member before it gives its partitions to others. */
  readonly sessionTimeoutMs: number;
}
