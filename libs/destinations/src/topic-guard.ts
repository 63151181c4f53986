import type { CallerSettings } from '@tocsin/domain';

/** Why a caller may not publish to a topic. */
export interface TopicRefusal {
  readonly rule: 'allowedTopics' | 'reservedTopics';
  /** Names the rule. */
  readonly detail: string;
}

/** Kafka's own start with two underscores. The others are those of the schema registry. */
const INTERNAL_TOPIC = /^(?:__|_schemas$|_confluent)/;

export function isInternalTopic(topic: string): boolean {
  return INTERNAL_TOPIC.test(topic);
}

const NOT_ALLOWED: TopicRefusal = {
  rule: 'allowedTopics',
  detail: "no entry of the caller's allowedTopics covers the topic",
};
const OURS: TopicRefusal = {
  rule: 'reservedTopics',
  detail: "the topic is Tocsin's own, or one that it takes requests from (rule reservedTopics)",
};
const INTERNAL: TopicRefusal = {
  rule: 'reservedTopics',
  detail: 'the topic is internal to Kafka or its schema registry (rule reservedTopics)',
};

/**
 * `isOurs` must cover every caller's intake topics too: a trigger that published to one would act
 * as that caller. The allow-list comes first, so that a caller learns nothing of topics outside it.
 */
export function refusalOfTopic(
  topic: string,
  { allowedTopics }: CallerSettings,
  isOurs: (topic: string) => boolean,
): TopicRefusal | undefined {
  if (!allowedTopics.some((rule) => covers(rule, topic))) return NOT_ALLOWED;
  if (isInternalTopic(topic)) return INTERNAL;
  return isOurs(topic) ? OURS : undefined;
}

function covers(rule: string, topic: string): boolean {
  return rule.endsWith('*') ? topic.startsWith(rule.slice(0, -1)) : topic === rule;
}
