import {
  DEFAULT_PRIORITY,
  DEFAULT_QUEUE,
  DEFAULT_RETRY,
  DEFAULT_TIMEOUT_MS,
  type Delivery,
  type RetryPolicy,
} from '@tocsin/domain';
import { keySchema } from './field.schemas';
import { IDEMPOTENCY_KEY_HEADER, parseIdempotencyKey } from './idempotency-key';
import { readBatchBody, readBody, readTriggerBody, type TriggerBody } from './json/body-reader';
import { payloadOf } from './payload';
import { orProblem, type Problem, refusal } from './problem';
import {
  batchItemSchema,
  type InheritedFields,
  type PatchFields,
  type TriggerFields,
  triggerRequestSchema,
} from './request.schemas';
import { expectSameName } from './settings-reader';
import { targetOf } from './targets';
import { secondsToMs } from './time';
import { type GivenTrace, type Trace, traceOf } from './traceparent';
import type { RunRequest, Timing, TriggerRequest } from './trigger-request';
import { expectAtMostOne, isGiven, validateGiven, validateValue } from './validation';
import { warningsOf } from './warnings';

/** What a batch's item has as a field, and a lone trigger as a header. */
const HEADER_OF_FIELD = Object.entries({
  idempotencyKey: IDEMPOTENCY_KEY_HEADER,
  traceparent: 'traceparent',
  tracestate: 'tracestate',
});

/** Throws a `ProblemError` for any request that it does not accept. */
export function parseTrigger(
  body: Buffer | undefined,
  idempotencyKeyHeader?: string,
  traceHeaders: GivenTrace = {},
): TriggerRequest {
  const trigger = readBody(body, readTriggerBody);
  for (const [field, header] of HEADER_OF_FIELD) {
    if (trigger.fields[field] === undefined) continue;
    const detail = `${field} is for the items of a batch. Use the ${header} header.`;
    throw refusal('unknown_field', detail, field);
  }
  const request = requestOf(trigger, triggerRequestSchema, traceOf(traceHeaders));
  if (idempotencyKeyHeader === undefined) return request;
  return { ...request, idempotencyKey: parseIdempotencyKey(idempotencyKeyHeader) };
}

/** For a key in a path, once it has been percent-decoded. */
export function parseKey(key: string): string {
  return validateValue(keySchema, key, 'key');
}

/** The body may repeat the path's key. */
export function parseUpsert(
  key: string,
  body: Buffer | undefined,
  idempotencyKeyHeader?: string,
  traceHeaders: GivenTrace = {},
): TriggerRequest {
  const request = parseTrigger(body, idempotencyKeyHeader, traceHeaders);
  expectSameName(request.key, parseKey(key), 'key');
  return { ...request, key };
}

/** A request or a problem for each item. It throws only if the items cannot be told apart. */
export function parseBatch(
  body: Buffer | undefined,
  traceHeaders: GivenTrace = {},
): (TriggerRequest | Problem)[] {
  const trace = traceOf(traceHeaders);
  return readBody(body, (scanner) => readBatchBody(scanner, 'triggers')).map((item) =>
    orProblem(() => requestOf(readTriggerBody(item), batchItemSchema, trace)),
  );
}

/** Takes a trigger's JSON apart, for a program that checks it before it sends it in a batch. */
export const readTrigger = (text: Buffer): TriggerBody => readBody(text, readTriggerBody);

export function checkBatchItem(item: TriggerBody): TriggerRequest {
  return requestOf(item, batchItemSchema);
}

export function requestOf(
  body: TriggerBody,
  schema: typeof triggerRequestSchema | typeof batchItemSchema,
  outerTrace?: Trace,
): TriggerRequest {
  const fields: TriggerFields = validateGiven(schema, body.fields);
  const run = runRequestOf(fields, contentOf(fields, body.payload));
  const timing = timingOf(fields);
  if (timing === null) {
    const detail = 'The trigger has no time. Give either delaySeconds or fireAt.';
    throw refusal('missing_field', detail, 'delaySeconds');
  }
  return Object.assign(run, {
    timing,
    key: fields.key ?? null,
    idempotencyKey: fields.idempotencyKey ?? null,
    ...traceOf(fields, outerTrace),
    precise: fields.precise ?? false,
    region: fields.region ?? undefined,
    warnings: warningsOf(fields, run.delivery),
  });
}

/** Where a delivery goes, and what it carries. */
export type Content = Omit<Delivery, 'timeoutMs'>;

export function contentOf(fields: InheritedFields, json: Buffer | null): Content {
  const payload = payloadOf(fields, json);
  return { target: targetOf(fields, payload), ...payload };
}

export function runRequestOf(
  fields: InheritedFields,
  { target, payload, payloadType }: Content,
): RunRequest {
  const { timeoutSeconds, jitterSeconds, expiresAfterSeconds, tags } = fields;
  return {
    jitterMs: isGiven(jitterSeconds) ? secondsToMs(jitterSeconds) : null,
    expiresAfterMs: isGiven(expiresAfterSeconds) ? secondsToMs(expiresAfterSeconds) : null,
    queue: fields.queue ?? DEFAULT_QUEUE,
    priority: fields.priority ?? DEFAULT_PRIORITY,
    tags: isGiven(tags) ? [...new Set(tags)] : [],
    delivery: {
      target,
      payload,
      payloadType,
      timeoutMs: isGiven(timeoutSeconds) ? secondsToMs(timeoutSeconds) : DEFAULT_TIMEOUT_MS,
    },
    retry: retryOf(fields),
  };
}

export function timingOf({ delaySeconds, fireAt }: PatchFields): Timing | null {
  expectAtMostOne(['delaySeconds', delaySeconds], ['fireAt', fireAt]);
  if (isGiven(delaySeconds)) return { delayMs: secondsToMs(delaySeconds) };
  return isGiven(fireAt) ? { fireAt } : null;
}

function retryOf({ retry }: InheritedFields): RetryPolicy {
  if (!isGiven(retry)) return DEFAULT_RETRY;
  return {
    maxAttempts: retry.maxAttempts ?? DEFAULT_RETRY.maxAttempts,
    backoffMs: retry.backoffSeconds?.map(secondsToMs) ?? DEFAULT_RETRY.backoffMs,
    jitter: retry.jitter ?? DEFAULT_RETRY.jitter,
  };
}
