import { randomUUID } from 'node:crypto';
import type { Log, TopicPartition, TopicSpec } from '../log';

/** A log that has not been opened yet. The suite opens it, and closes it. */
export interface Connection {
  readonly log: Log;
  /** Another unopened log over the same stored data. The suite has closed the one before. */
  reopen(): Promise<Log>;
}

/** The log that one test works on, with a topic of its own so that tests can share a cluster. */
export class Subject {
  readonly name = `conformance-${randomUUID()}`;
  readonly first: TopicPartition = { topic: this.name, partition: 0 };
  readonly second: TopicPartition = { topic: this.name, partition: 1 };
  log: Log;

  constructor(private readonly connection: Connection) {
    this.log = connection.log;
  }

  async open(changes: Partial<TopicSpec> = {}): Promise<Log> {
    await this.log.open([{ name: this.name, partitions: 2, kind: 'internal', ...changes }]);
    return this.log;
  }

  async restart(changes: Partial<TopicSpec> = {}): Promise<Log> {
    await this.log.close();
    this.log = await this.connection.reopen();
    return this.open(changes);
  }
}

/** Declares a test that is given a subject. */
export type SubjectTest = (title: string, body: (subject: Subject) => Promise<void>) => void;
