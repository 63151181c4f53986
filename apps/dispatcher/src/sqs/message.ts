import type { SendMessageBatchRequestEntry } from '@aws-sdk/client-sqs';
import { formatInstant } from '@tocsin/contracts/time';
import type { Header, SqsTarget } from '@tocsin/domain';
import type { Attempt } from '../sender';

const MAX_ATTRIBUTES = 10;
const STRING = 'String';
/** SQS takes no empty message. */
const NO_PAYLOAD = 'null';
/** A key can hold these two, and SQS refuses them. */
const NOT_IN_XML = /[\ufffe\uffff]/;

export interface Message {
  readonly entry: Omit<SendMessageBatchRequestEntry, 'Id'>;
  /** As SQS counts them. */
  readonly bytes: number;
}

export function messageOf(
  attempt: Attempt<SqsTarget>,
  openedAttributes: readonly Header[],
): Message {
  const { triggerId, delivery } = attempt;
  const { queueUrl, groupId } = delivery.target;
  const attributes = new Map(openedAttributes.map(({ name, value }) => [name, value]));
  // Our tracestate belongs to our traceparent, so it is never sent beside another.
  const trace = attributes.has('traceparent') ? undefined : attempt;
  // In order of need, since the caller's own may leave room for only the first.
  const ours = {
    'x-trigger-id': triggerId,
    'x-trigger-scheduled-at': formatInstant(attempt.scheduledAt),
    'x-trigger-attempt': String(attempt.attempt),
    'x-trigger-key': attempt.key,
    'x-schedule-name': attempt.scheduleName,
    traceparent: trace?.traceparent,
    tracestate: trace?.tracestate,
  };
  for (const [name, value] of Object.entries(ours)) {
    const fits = attributes.size < MAX_ATTRIBUTES && !attributes.has(name);
    if (value && fits && !NOT_IN_XML.test(value)) attributes.set(name, value);
  }

  const body = delivery.payload?.toString() ?? NO_PAYLOAD;
  const isFifo = queueUrl.endsWith('.fifo');
  const texts = [body, ...[...attributes].flatMap((pair) => [...pair, STRING])];
  return {
    entry: {
      MessageBody: body,
      MessageAttributes: Object.fromEntries(
        Array.from(attributes, ([name, value]) => [name, { DataType: STRING, StringValue: value }]),
      ),
      MessageGroupId: groupId ?? (isFifo ? triggerId : undefined),
      MessageDeduplicationId: isFifo ? triggerId : undefined,
    },
    bytes: texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0),
  };
}
