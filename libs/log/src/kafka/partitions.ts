import type { TopicPartition } from '../log';
import type { ByTopic } from './protocol';

/** Names a partition, in messages and as a map's key. */
export function nameOf({ topic, partition }: TopicPartition): string {
  return `${topic}[${partition}]`;
}

/** Nests partitions under their topics, as requests do. */
export function byTopic<Entry extends TopicPartition, Fields>(
  entries: Iterable<Entry>,
  fieldsOf: (entry: Entry) => Fields,
): ByTopic<Fields> {
  const topics = new Map<string, (Fields & { partition: number })[]>();
  for (const entry of entries) {
    const partitions = getOrAdd(topics, entry.topic, () => []);
    partitions.push({ partition: entry.partition, ...fieldsOf(entry) });
  }
  return [...topics].map(([topic, partitions]) => ({ topic, partitions }));
}

/** A response's partitions, each under its name. */
export function byName<Answer extends { partition: number }>(
  topics: readonly (({ topic: string } | { topicName: string }) & { partitions: Answer[] })[],
): Map<string, Answer> {
  const answers = new Map<string, Answer>();
  for (const entry of topics) {
    const topic = 'topic' in entry ? entry.topic : entry.topicName;
    for (const answer of entry.partitions) {
      answers.set(nameOf({ topic, partition: answer.partition }), answer);
    }
  }
  return answers;
}

export function getOrAdd<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}
