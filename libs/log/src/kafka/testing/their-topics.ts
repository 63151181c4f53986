import { type TestTopic, newAdmin, newLog, newTopic, retrying, until } from './fixture';

/** A topic as its own operator would make it, with the broker's defaults. It is ready for records. */
export async function theirTopic(
  partitions = 1,
  settings: Record<string, string> = {},
  topic = newTopic(partitions, 'public'),
): Promise<TestTopic> {
  const admin = await newAdmin();
  const configEntries = Object.entries(settings).map(([name, value]) => ({ name, value }));
  const topics = [
    { topic: topic.name, numPartitions: partitions, replicationFactor: 1, configEntries },
  ];
  await until(() => admin.createTopics({ waitForLeaders: false, topics }));
  await admin.disconnect();
  const log = newLog();
  for (let partition = 0; partition < partitions; partition++) {
    await retrying(() => log.endOffset(topic.at(partition)));
  }
  await log.close();
  return topic;
}
