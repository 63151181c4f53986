import { refusalOfTopic } from '@tocsin/destinations';
import { DEFAULT_PARTITIONER, type RecordHeader, type TopicTarget } from '@tocsin/domain';
import { type Problem, problemOf } from '../../problem';
import type { MaskedHeader } from '../../response.schemas';
import { expectAtMostOne, isGiven } from '../../validation';
import { listOf, MASKED_VALUE, maskedHeadersOf } from '../headers';
import { ASK_THE_ADMIN, ONE_TARGET, type TargetContract } from '../target-contract';
import { isOwnHeader, type ListedHeader, listedHeaderOf } from './fields';

export const topicContract: TargetContract<TopicTarget> = {
  field: 'kafka',
  adviceOnConflict: { kafka: ONE_TARGET },
  secretsPath: ['kafka', 'headers'],

  parse({ kafka }) {
    if (!isGiven(kafka)) return undefined;
    const { topic, key, keyBase64, partition = null, partitioner, headers } = kafka;
    expectAtMostOne(['kafka.key', key], ['kafka.keyBase64', keyBase64]);
    expectAtMostOne(['kafka.partition', partition], ['kafka.partitioner', partitioner]);
    const hasHeaderList = Array.isArray(headers);
    return {
      type: 'TopicTarget',
      topic,
      key: key ?? keyBase64 ?? null,
      headers: recordHeadersOf(hasHeaderList ? headers.map(listedHeaderOf) : listOf(headers ?? {})),
      hasHeaderList,
      partition,
      partitioner: partitioner ?? DEFAULT_PARTITIONER,
    };
  },

  guard({ topic }, { settings, isOurTopic }) {
    const refused = refusalOfTopic(topic, settings, isOurTopic);
    if (refused === undefined) return undefined;
    const detail = `kafka.topic is refused: ${refused.detail}. Use another topic, ${ASK_THE_ADMIN}`;
    return { ...problemOf('topic_not_allowed', detail, 'kafka.topic'), rule: refused.rule };
  },

  chosenPartition: ({ topic, partition }) =>
    partition === null ? undefined : { topic, partition },

  view: ({ topic, key, headers, hasHeaderList, partition, partitioner }) => ({
    kafka: {
      topic,
      ...(Buffer.isBuffer(key) ? { key: null, keyBase64: key.toString('base64') } : { key }),
      ...(partition !== null && { partition }),
      ...(partitioner !== DEFAULT_PARTITIONER && { partitioner }),
      headers: maskedHeadersOf(headers),
      ...(hasHeaderList && { headerList: headers.map(maskedHeaderOf) }),
    },
  }),
};

export function noSuchPartition(partition: number, count: number): Problem {
  const detail = `kafka.partition is ${partition}, and the topic has only the partitions 0 to ${count - 1}. Choose one of those, or leave it out.`;
  return problemOf('invalid_field', detail, 'kafka.partition');
}

/** The headers to keep. Copies of Tocsin's own are left out, since each attempt adds new ones. */
export function recordHeadersOf(headers: readonly ListedHeader[]): RecordHeader[] {
  return headers
    .filter(({ name }) => !isOwnHeader(name))
    .map(({ name, value }) =>
      Buffer.isBuffer(value)
        ? { name, value: value.toString('base64'), isBinary: true }
        : { name, value, isBinary: false },
    );
}

function maskedHeaderOf({ name, value, isBinary }: RecordHeader): MaskedHeader {
  if (value === null) return { name, value };
  return isBinary ? { name, valueBase64: MASKED_VALUE } : { name, value: MASKED_VALUE };
}
