import { type TopicRefusal, TopicRefusedError } from '../../errors';
import { Code, nameOfCode, refusal } from '../error-codes';

type Explanation = readonly [TopicRefusal, (topic: string) => string];

const DENIED: Explanation = ['denied', (topic) => `Kafka's ACLs deny Tocsin the topic ${topic}`];
const TOO_LARGE: Explanation = [
  'too_large',
  (topic) => `The record is larger than the topic ${topic} takes: see its max.message.bytes`,
];
const INVALID: Explanation = ['invalid', (topic) => `The topic ${topic} does not take the record`];
const INVALID_RECORD: Explanation = [
  'invalid',
  (topic) => `The topic ${topic} does not take the record: if it is compacted, it needs a key`,
];

const EXPLANATIONS: Readonly<Record<number, Explanation>> = {
  [Code.unknownTopicOrPartition]: [
    'missing',
    (topic) => `The topic ${topic} does not exist, and Tocsin does not create it`,
  ],
  [Code.invalidTopic]: ['missing', (topic) => `Kafka lets no client use a topic named ${topic}`],
  [Code.topicAuthorizationFailed]: DENIED,
  [Code.clusterAuthorizationFailed]: DENIED,
  [Code.messageTooLarge]: TOO_LARGE,
  [Code.recordListTooLarge]: TOO_LARGE,
  [Code.invalidRecord]: INVALID_RECORD,
  // What brokers before 2.4 say for the same.
  [Code.corruptMessage]: INVALID_RECORD,
  [Code.invalidTimestamp]: INVALID,
  [Code.policyViolation]: INVALID,
};

/** @param action What was asked, to follow "Kafka refused to". */
export function topicRefusal(code: number, topic: string, action: string): Error {
  const explanation = EXPLANATIONS[code];
  if (!explanation) return refusal(code, action);
  const [reason, describe] = explanation;
  return new TopicRefusedError(reason, `${describe(topic)} (${nameOfCode(code)})`);
}
