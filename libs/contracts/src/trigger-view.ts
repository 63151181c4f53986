import {
  type AttemptResult,
  hasEnded,
  type Registration,
  type Rejection,
  type Target,
  type Trigger,
} from '@tocsin/domain';
import type { AttemptView, RegistrationView, RejectedView, TriggerView } from './response.schemas';
import { formatInstant } from './time';
import { problemOfRejection } from './trigger-problems';

export const MASKED_VALUE = '***';

/** JSON text, not an object: the payload must not pass through a parser on its way out either. */
export function renderTrigger(row: Trigger | Rejection): string {
  if (row.type === 'Rejection') return JSON.stringify(rejectedViewOf(row));
  const view = JSON.stringify(triggerViewOf(row));
  const { payload } = row.registration.delivery;
  return payload === null ? view : `${view.slice(0, -1)},"payload":${payload.toString()}}`;
}

/** All but the payload. */
export function triggerViewOf(trigger: Trigger): TriggerView {
  return {
    triggerId: trigger.triggerId,
    status: trigger.status,
    endedAt: hasEnded(trigger) ? formatInstant(trigger.statusAt) : null,
    attempts: trigger.attempts,
    nextAttemptAt: trigger.status === 'pending' ? formatInstant(trigger.statusAt) : null,
    lastError: trigger.failures.at(-1)?.error ?? null,
    failures: trigger.failures.map(attemptViewOf),
    cancelRequested: trigger.cancelRequested,
    ...registrationViewOf(trigger.registration),
  };
}

export function attemptViewOf(result: AttemptResult): AttemptView {
  const { startedAt, durationMs, statusCode, error, response } = result;
  return {
    startedAt: formatInstant(startedAt),
    durationMs,
    statusCode,
    error,
    response: response.toString(),
  };
}

/** All but the payload. */
export function registrationViewOf(registration: Registration): RegistrationView {
  const { key, tags, fireAt, expiresAt, acceptedAt, queue, priority, delivery, retry } =
    registration;
  return {
    key,
    tags: [...tags],
    fireAt: formatInstant(fireAt),
    expiresAt: expiresAt === null ? null : formatInstant(expiresAt),
    acceptedAt: formatInstant(acceptedAt),
    ...targetViewOf(delivery.target),
    timeoutSeconds: delivery.timeoutMs / 1000,
    expiresAfterSeconds: expiresAt === null ? null : (expiresAt - fireAt) / 1000,
    queue,
    priority,
    retry: {
      maxAttempts: retry.maxAttempts,
      backoffSeconds: retry.backoffMs.map((waitMs) => waitMs / 1000),
      jitter: retry.jitter,
    },
    idempotencyKey: registration.idempotency?.key ?? null,
  };
}

function targetViewOf(
  target: Target,
): Pick<TriggerView, 'callbackUrl' | 'method' | 'headers' | 'bodyFormat' | 'kafka'> {
  const headers = Object.fromEntries(target.headers.map(({ name }) => [name, MASKED_VALUE]));
  if (target.type === 'Webhook') {
    const { url, method, bodyFormat } = target;
    return { callbackUrl: url, method, headers, bodyFormat, kafka: null };
  }
  const kafka = { topic: target.topic, key: target.key, headers };
  return { callbackUrl: null, method: null, headers: null, bodyFormat: null, kafka };
}

function rejectedViewOf(rejection: Rejection): RejectedView {
  const { triggerId, key, fireAt, at } = rejection;
  const problem = problemOfRejection(rejection);
  return {
    triggerId,
    key,
    status: 'rejected',
    fireAt: formatInstant(fireAt),
    endedAt: formatInstant(at),
    attempts: 0,
    nextAttemptAt: null,
    lastError: problem.detail,
    problem,
  };
}
