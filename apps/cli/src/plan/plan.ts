import type { Topics } from '@tocsin/journal';
import { topicSettings, type TopicSpec } from '@tocsin/log';

export interface PlannedTopic extends TopicSpec {
  readonly replicationFactor: number;
  readonly settings: Readonly<Record<string, string>>;
}

export interface PlannedAcl {
  readonly resourceType: 'topic' | 'group';
  readonly name: string;
  readonly operations: readonly string[];
}

/** What a Kafka administrator sets up for a Tocsin that may not create its own topics. */
export interface Plan {
  readonly principal: string;
  readonly topics: readonly PlannedTopic[];
  readonly groups: readonly string[];
  readonly acls: readonly PlannedAcl[];
}

/** Each of these implies Describe. Trimming is DeleteRecords, which Kafka guards with Delete. */
const TOPIC_OPERATIONS: Record<TopicSpec['kind'], readonly string[]> = {
  internal: ['Read', 'Write', 'Delete', 'DescribeConfigs'],
  public: ['Write'],
  intake: ['Read', 'DescribeConfigs'],
};
const GROUP_OPERATIONS = ['Read'];

export function planFor(topics: Topics, replicationFactor: number, principal: string): Plan {
  const groups = [topics.processors, ...topics.requiredReaders];
  return {
    principal,
    topics: topics.specs.map((spec) => ({
      ...spec,
      replicationFactor,
      settings: topicSettings(spec, replicationFactor),
    })),
    groups,
    acls: [
      ...topics.specs.map(({ name, kind }): PlannedAcl => {
        return { resourceType: 'topic', name, operations: TOPIC_OPERATIONS[kind] };
      }),
      ...groups.map((name): PlannedAcl => {
        return { resourceType: 'group', name, operations: GROUP_OPERATIONS };
      }),
    ],
  };
}
