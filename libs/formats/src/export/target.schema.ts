import {
  callbackUrlSchema,
  groupIdSchema,
  MAX_BINARY_KEY_BYTES,
  MAX_LISTED_HEADERS,
  MAX_PARTITION,
  nameSchema,
  queueUrlSchema,
  recordKeySchema,
  topicSchema,
} from '@tocsin/contracts';
import {
  BODY_FORMATS,
  DEFAULT_PARTITIONER,
  HTTP_METHODS,
  PARTITIONERS,
  type Pull,
  type RecordHeader,
  type SqsTarget,
  type TargetOf,
  type Targets,
  type TargetType,
  type TopicTarget,
  type Webhook,
} from '@tocsin/domain';
import { z } from 'zod';
import { bytes, type Fields, flag, list, oneOf, record, sealed, whole } from './field.schemas';

/* Every message is worded to follow the name of its field. */

/** How one kind of target is written in an export, and read back. */
interface ExportedTarget<Kind> {
  readonly schema: z.ZodType<Kind> & z.core.$ZodTypeDiscriminable;
  fieldsOf(target: Kind): Fields;
}

const headers = z
  .record(z.string(), sealed, 'must be an object of names and sealed values.')
  .transform((headers) => Object.entries(headers).map(([name, value]) => ({ name, value })));

const byName = (all: readonly Pick<RecordHeader, 'name' | 'value'>[]): Fields =>
  Object.fromEntries(all.map(({ name, value }) => [name, value]));

const webhook: ExportedTarget<Webhook> = {
  schema: record({
    type: z.literal('Webhook'),
    url: callbackUrlSchema,
    method: oneOf(HTTP_METHODS),
    headers,
    bodyFormat: oneOf(BODY_FORMATS),
    credential: nameSchema.nullable().default(null),
  }),
  fieldsOf: (target) => ({
    ...target,
    headers: byName(target.headers),
    credential: target.credential ?? undefined,
  }),
};

const pull: ExportedTarget<Pull> = {
  schema: record({ type: z.literal('Pull') }),
  fieldsOf: ({ type }) => ({ type }),
};

const sqs: ExportedTarget<SqsTarget> = {
  schema: record({
    type: z.literal('SqsTarget'),
    queueUrl: queueUrlSchema,
    groupId: groupIdSchema.nullable(),
    attributes: headers,
  }),
  fieldsOf: (target) => ({ ...target, attributes: byName(target.attributes) }),
};

const listedHeader = record({
  name: z.string('must be a string.'),
  value: sealed.nullable(),
  isBinary: flag,
});

const topic: ExportedTarget<TopicTarget> = {
  schema: record({
    type: z.literal('TopicTarget'),
    topic: topicSchema,
    key: recordKeySchema.nullable(),
    keyBase64: bytes(MAX_BINARY_KEY_BYTES).optional(),
    headers,
    headerList: list(listedHeader, 0, MAX_LISTED_HEADERS).optional(),
    partition: whole(0, MAX_PARTITION).nullable().default(null),
    partitioner: oneOf(PARTITIONERS).default(DEFAULT_PARTITIONER),
  })
    .refine(({ key, keyBase64 }) => key === null || !keyBase64, {
      path: ['key'],
      error: 'must be null, since keyBase64 is given.',
    })
    .refine(({ headers, headerList }) => headers.length === 0 || !headerList, {
      path: ['headers'],
      error: 'must be empty, since headerList is given.',
    })
    .transform(({ key, keyBase64, headers, headerList, ...rest }) => ({
      ...rest,
      key: keyBase64 ?? key,
      headers: headerList ?? headers.map((header) => ({ ...header, isBinary: false })),
      hasHeaderList: headerList !== undefined,
    })),
  fieldsOf: ({ type, topic, key, headers, hasHeaderList, partition, partitioner }) => ({
    type,
    topic,
    ...(Buffer.isBuffer(key) ? { key: null, keyBase64: key.toString('base64') } : { key }),
    ...(hasHeaderList ? { headers: {}, headerList: headers } : { headers: byName(headers) }),
    partition: partition ?? undefined,
    partitioner: partitioner === DEFAULT_PARTITIONER ? undefined : partitioner,
  }),
};

const TARGETS: { readonly [Type in TargetType]: ExportedTarget<Targets[Type]> } = {
  Webhook: webhook,
  TopicTarget: topic,
  Pull: pull,
  SqsTarget: sqs,
};

const { Webhook: first, ...others } = TARGETS;

export const target = z.discriminatedUnion(
  'type',
  [first.schema, ...Object.values(others).map(({ schema }) => schema)],
  `must be one of ${Object.keys(TARGETS).join(', ')}.`,
);

export function fieldsOfTarget<Type extends TargetType>(target: TargetOf<Type>): Fields {
  return TARGETS[target.type].fieldsOf(target);
}
