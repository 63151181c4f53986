import { refusalOfQueueUrl } from '@tocsin/destinations';
import type { SqsTarget } from '@tocsin/domain';
import { PAYLOAD_FIELDS } from '../../payload';
import { problemOf, refusal } from '../../problem';
import { isGiven } from '../../validation';
import { listOf, maskedHeadersOf } from '../headers';
import { ASK_THE_ADMIN, ONE_TARGET, type TargetContract } from '../target-contract';
import { faultOfMessageBody } from './fields';

export const sqsContract: TargetContract<SqsTarget> = {
  field: 'sqs',
  adviceOnConflict: { sqs: ONE_TARGET },
  secretsPath: ['sqs', 'attributes'],

  parse({ sqs }, { payload, payloadType }) {
    if (!isGiven(sqs)) return undefined;
    const fault = payload && faultOfMessageBody(payload);
    if (fault) {
      const field = PAYLOAD_FIELDS[payloadType];
      const detail = `${field} ${fault} To send any bytes, give their base64 as payloadText, and decode it in the consumer.`;
      throw refusal('invalid_field', detail, field);
    }
    const { queueUrl, groupId = null, attributes } = sqs;
    return { type: 'SqsTarget', queueUrl, groupId, attributes: listOf(attributes ?? {}) };
  },

  guard({ queueUrl }, { settings }) {
    const refused = refusalOfQueueUrl(queueUrl, settings);
    if (refused === undefined) return undefined;
    const detail = `sqs.queueUrl is refused: ${refused.detail}. Use another queue, ${ASK_THE_ADMIN}`;
    return { ...problemOf('queue_url_not_allowed', detail, 'sqs.queueUrl'), rule: refused.rule };
  },

  chosenPartition: () => undefined,

  view: ({ queueUrl, groupId, attributes }) => ({
    sqs: { queueUrl, groupId, attributes: maskedHeadersOf(attributes) },
  }),
};
