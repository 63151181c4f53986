import type { TargetRules } from './target-rules';
import { type Header, mapHeaders } from './webhook';

export interface SqsTarget {
  readonly type: 'SqsTarget';
  readonly queueUrl: string;
  /** Null gives each message of a FIFO queue a group of its own. */
  readonly groupId: string | null;
  readonly attributes: readonly Header[];
}

/** The URL of a queue follows it. */
export const SQS_PREFIX = 'sqs:';

export const sqsRules: TargetRules<SqsTarget> = {
  addressOf: ({ queueUrl }) => queueUrl,
  destinationOf: ({ queueUrl }) => SQS_PREFIX + queueUrl,
  takesPayload: () => true,
  withoutEnvelope: (target) => target,
  mapSecrets: (target, map) =>
    target.attributes.length === 0
      ? target
      : { ...target, attributes: mapHeaders(target.attributes, map) },
};
