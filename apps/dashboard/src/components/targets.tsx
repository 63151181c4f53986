import type { RunView } from '@tocsin/contracts';
import type { TargetType } from '@tocsin/domain';
import type { ReactNode } from 'react';
import { bytesOfBase64, hexText } from '../text/bytes';
import { Line } from './user-text';

interface ShownTarget {
  readonly address: string;
  /** What the kind has besides its address. */
  readonly facts: Record<string, ReactNode>;
}

const namesOf = (names: readonly string[]): ReactNode =>
  names.length > 0 && <Line text={names.join(', ')} />;

const named = (address: string, facts = {}): ShownTarget => ({ address, facts });

/** Each gives null for a read whose target is of another kind. */
const KINDS: Readonly<Record<TargetType, (run: RunView) => ShownTarget | null>> = {
  Webhook({ callbackUrl, headers, bodyFormat, credential }) {
    if (callbackUrl === null) return null;
    const facts = {
      Headers: namesOf(Object.keys(headers ?? {})),
      Credential: credential,
      Body: bodyFormat,
    };
    return named(callbackUrl, facts);
  },
  TopicTarget({ kafka }) {
    if (kafka === null) return null;
    const { topic, key, keyBase64, partition, partitioner, headers, headerList } = kafka;
    const facts = {
      'Record key': key !== null && <Line text={key} />,
      'Record key, in hex': keyBase64 !== undefined && (
        <code>{hexText(bytesOfBase64(keyBase64))}</code>
      ),
      Partition: partition,
      Partitioner: partitioner,
      Headers: namesOf(headerList?.map(({ name }) => name) ?? Object.keys(headers)),
    };
    return named(`kafka:${topic}`, facts);
  },
  SqsTarget({ sqs }) {
    if (!sqs) return null;
    const facts = {
      Group: sqs.groupId !== null && <Line text={sqs.groupId} />,
      Attributes: namesOf(Object.keys(sqs.attributes)),
    };
    return named(`sqs:${sqs.queueUrl}`, facts);
  },
  Pull: ({ pull, queue }) => (pull ? named(`pull:${queue}`) : null),
};

export function shownTargetOf(run: RunView): ShownTarget {
  const shown = Object.values(KINDS).map((kind) => kind(run));
  // During an upgrade, a newer process may answer with a kind that this page does not know.
  return shown.find((each) => each !== null) ?? named('unknown');
}
