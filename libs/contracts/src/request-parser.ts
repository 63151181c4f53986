import {
  DEFAULT_QUEUE,
  DEFAULT_RETRY,
  DEFAULT_TIMEOUT_MS,
  type Header,
  type RetryPolicy,
} from '@tocsin/domain';
import { parseIdempotencyKey } from './idempotency-key';
import { readBatchBody, readBody, readTriggerBody, type TriggerBody } from './json/body-reader';
import { orProblem, type Problem, refusal } from './problem';
import {
  batchItemSchema,
  DEFAULT_BODY_FORMAT,
  DEFAULT_METHOD,
  DEFAULT_PRIORITY,
  type TriggerFields,
  triggerRequestSchema,
} from './request.schemas';
import { secondsToMs } from './time';
import type { Timing, TriggerRequest } from './trigger-request';
import { type TriggerSchema, validateFields } from './validation';

/** Throws a `ProblemError` for any request that it does not accept. */
export function parseTrigger(
  body: Buffer | undefined,
  idempotencyKeyHeader?: string,
): TriggerRequest {
  const request = requestOf(readBody(body, readTriggerBody), triggerRequestSchema);
  if (idempotencyKeyHeader === undefined) return request;
  return { ...request, idempotencyKey: parseIdempotencyKey(idempotencyKeyHeader) };
}

/** A request or a problem for each item. It throws only if the items cannot be told apart. */
export function parseBatch(body: Buffer | undefined): (TriggerRequest | Problem)[] {
  return readBody(body, readBatchBody).map((item) =>
    orProblem(() => requestOf(readTriggerBody(item), batchItemSchema)),
  );
}

function requestOf(body: TriggerBody, schema: TriggerSchema): TriggerRequest {
  const fields = validateFields(schema, body.fields);
  const method = fields.method ?? DEFAULT_METHOD;
  if (method === 'GET' && body.payload !== null) {
    const detail = 'payload cannot go with GET, which sends no body. Leave it out, or use POST.';
    throw refusal('conflicting_fields', detail, 'payload');
  }
  const { timeoutSeconds, jitterSeconds, expiresAfterSeconds } = fields;
  return {
    timing: timingOf(fields),
    jitterMs: isGiven(jitterSeconds) ? secondsToMs(jitterSeconds) : null,
    expiresAfterMs: isGiven(expiresAfterSeconds) ? secondsToMs(expiresAfterSeconds) : null,
    queue: fields.queue ?? DEFAULT_QUEUE,
    priority: fields.priority ?? DEFAULT_PRIORITY,
    delivery: {
      target: {
        url: fields.callbackUrl,
        method,
        headers: headersOf(fields),
        bodyFormat: fields.bodyFormat ?? DEFAULT_BODY_FORMAT,
      },
      payload: body.payload,
      timeoutMs: isGiven(timeoutSeconds) ? secondsToMs(timeoutSeconds) : DEFAULT_TIMEOUT_MS,
    },
    retry: retryOf(fields),
    idempotencyKey: fields.idempotencyKey ?? null,
  };
}

function isGiven<Value>(value: Value | null | undefined): value is Value {
  return value !== null && value !== undefined;
}

function timingOf({ delaySeconds, fireAt }: TriggerFields): Timing {
  if (isGiven(delaySeconds) && isGiven(fireAt)) {
    const detail = 'delaySeconds and fireAt are both given. Give only one of them.';
    throw refusal('conflicting_fields', detail, 'fireAt');
  }
  if (isGiven(delaySeconds)) return { delayMs: secondsToMs(delaySeconds) };
  if (isGiven(fireAt)) return { fireAt };
  const detail = 'The trigger has no time. Give either delaySeconds or fireAt.';
  throw refusal('missing_field', detail, 'delaySeconds');
}

function headersOf({ headers }: TriggerFields): Header[] {
  if (!isGiven(headers)) return [];
  // HTTP gives no meaning to the space around a value.
  return Object.entries(headers).flatMap(([name, value]) =>
    value === null ? [] : [{ name, value: value.trim() }],
  );
}

function retryOf({ retry }: TriggerFields): RetryPolicy {
  if (!isGiven(retry)) return DEFAULT_RETRY;
  return {
    maxAttempts: retry.maxAttempts ?? DEFAULT_RETRY.maxAttempts,
    backoffMs: retry.backoffSeconds?.map(secondsToMs) ?? DEFAULT_RETRY.backoffMs,
    jitter: retry.jitter ?? DEFAULT_RETRY.jitter,
  };
}
