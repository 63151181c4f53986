import { createHash } from 'node:crypto';
import type { RunRequest, TriggerRequest } from '@tocsin/contracts';
import {
  DEFAULT_BODY_FORMAT,
  DEFAULT_METHOD,
  DEFAULT_PARTITIONER,
  DEFAULT_PRIORITY,
  DEFAULT_QUEUE,
  DEFAULT_RETRY,
  DEFAULT_TIMEOUT_MS,
  type ScheduleDefinition,
  type TargetOf,
  type Targets,
  type TargetType,
  type TopicTarget,
  type Webhook,
} from '@tocsin/domain';

const DIGEST_BYTES = 16;

/**
 * A digest of what a request means, equal for requests that differ only in spelling.
 *
 * Fingerprints are stored, and a repeat may reach a newer release than the first request did. So
 * the names and order below are fixed, and a field at its default is left out: a field that is
 * added in the same way changes no fingerprint of a request that does not use it.
 */
export function fingerprintOf(request: TriggerRequest): string {
  return digestOf(
    request,
    { ...request.timing, precise: unless(false, request.precise) },
    request.key,
  );
}

/** The same for a schedule, whatever its name. */
export function fingerprintOfSchedule(definition: Omit<ScheduleDefinition, 'fingerprint'>): string {
  const { recurrence, startAt, endAt, maxRuns, overlap, catchUp, template } = definition;
  const slots =
    recurrence.type === 'Cron'
      ? {
          cron: recurrence.expression,
          timezone: recurrence.timezone,
          dialect: unless('debian', recurrence.dialect ?? 'debian'),
        }
      : { everyMs: recurrence.everyMs };
  return digestOf(
    template,
    {
      ...slots,
      startAt,
      endAt,
      maxRuns,
      overlap,
      catchUp,
      owner: definition.owner ?? undefined,
      regions: definition.regions ?? undefined,
    },
    null,
  );
}

function digestOf(request: RunRequest, timing: object, key: string | null): string {
  const { delivery, retry } = request;
  const { target, payload, payloadType, timeoutMs } = delivery;
  const { url, method, headers, bodyFormat, ...ofOtherKinds } = meaningOf(target);
  const meaning = JSON.stringify({
    url,
    ...timing,
    method,
    headers,
    bodyFormat,
    timeoutMs: unless(DEFAULT_TIMEOUT_MS, timeoutMs),
    maxAttempts: unless(DEFAULT_RETRY.maxAttempts, retry.maxAttempts),
    backoffMs: unless(DEFAULT_BACKOFF, retry.backoffMs.join()),
    jitter: unless(DEFAULT_RETRY.jitter, retry.jitter),
    jitterMs: unless(0, request.jitterMs ?? 0),
    expiresAfterMs: request.expiresAfterMs ?? undefined,
    queue: unless(DEFAULT_QUEUE, request.queue),
    priority: unless(DEFAULT_PRIORITY, request.priority),
    ...ofOtherKinds,
    key: key ?? undefined,
    tags: asSet(request.tags),
    payloadType: unless('json', payloadType),
  });
  // The JSON text marks its own end, and names the type of any payload that can be empty.
  const hash = createHash('sha256').update(meaning);
  if (payload !== null) hash.update(payload);
  return hash.digest().toString('base64url', 0, DIGEST_BYTES);
}

const DEFAULT_BACKOFF = DEFAULT_RETRY.backoffMs.join();

function unless<Value>(defaultValue: Value, value: Value): Value | undefined {
  return value === defaultValue ? undefined : value;
}

function asSet(items: readonly string[] = []): string[] | undefined {
  return items.length === 0 ? undefined : [...items].sort();
}

type Meaning = Readonly<Record<string, unknown>>;

const MEANINGS: { readonly [Type in TargetType]: (target: Targets[Type]) => Meaning } = {
  Webhook: meaningOfWebhook,
  TopicTarget: meaningOfTopic,
  Pull: () => ({ pull: true }),
  SqsTarget: ({ queueUrl, groupId, attributes }) => ({
    sqs: [queueUrl, groupId, asSet(attributes.map(({ name, value }) => `${name}:${value}`))],
  }),
};

function meaningOf<Type extends TargetType>(target: TargetOf<Type>): Meaning {
  return MEANINGS[target.type](target);
}

function meaningOfWebhook({ url, method, headers, bodyFormat, credential }: Webhook): Meaning {
  return {
    url,
    method: unless(DEFAULT_METHOD, method),
    headers: asSet(headers.map(({ name, value }) => `${name.toLowerCase()}:${value}`)),
    bodyFormat: unless(DEFAULT_BODY_FORMAT, bodyFormat),
    credential: credential ?? undefined,
  };
}

/** A record's header names mind case, and may hold a colon. */
function meaningOfTopic(target: TopicTarget): Meaning {
  const { topic, key, headers, hasHeaderList, partition, partitioner } = target;
  const kafka = {
    topic,
    key: Buffer.isBuffer(key) ? { base64: key.toString('base64') } : (key ?? undefined),
    headers: hasHeaderList
      ? headers.map(({ name, value, isBinary }) => [name, value, isBinary])
      : asSet(headers.map(({ name, value }) => JSON.stringify([name, value]))),
    partition: partition ?? undefined,
    partitioner: unless(DEFAULT_PARTITIONER, partitioner),
  };
  return { kafka };
}
