import { hasEnded, type Rejection, type RejectionReason, type Trigger } from '@tocsin/domain';
import { type Problem, problemOf } from './problem';
import type { RejectedView, TriggerView } from './response.schemas';
import { formatInstant } from './time';

export const MASKED_VALUE = '***';

export const REJECTION_PROBLEMS: Record<RejectionReason, Problem> = {
  idempotency_key_reused: problemOf(
    'idempotency_key_reused',
    'This idempotency key was first used with a different request. Repeat that request, or use a new key.',
    'idempotencyKey',
  ),
};

/** JSON text, not an object: the payload must not pass through a parser on its way out either. */
export function renderTrigger(row: Trigger | Rejection): string {
  if (row.type === 'Rejection') return JSON.stringify(rejectedViewOf(row));
  const view = JSON.stringify(triggerViewOf(row));
  const { payload } = row.registration.delivery;
  return payload === null ? view : `${view.slice(0, -1)},"payload":${payload.toString()}}`;
}

function triggerViewOf(trigger: Trigger): TriggerView {
  const { fireAt, expiresAt, acceptedAt, queue, priority, delivery, retry, idempotency } =
    trigger.registration;
  const { target } = delivery;
  return {
    triggerId: trigger.triggerId,
    status: trigger.status,
    fireAt: formatInstant(fireAt),
    expiresAt: expiresAt === null ? null : formatInstant(expiresAt),
    acceptedAt: formatInstant(acceptedAt),
    endedAt: hasEnded(trigger) ? formatInstant(trigger.statusAt) : null,
    attempts: trigger.attempts,
    nextAttemptAt: trigger.status === 'pending' ? formatInstant(trigger.statusAt) : null,
    lastError: trigger.failures.at(-1)?.error ?? null,
    failures: trigger.failures.map((failure) => ({
      startedAt: formatInstant(failure.startedAt),
      durationMs: failure.durationMs,
      statusCode: failure.statusCode,
      error: failure.error,
      response: failure.response.toString(),
    })),
    cancelRequested: trigger.cancelRequested,
    callbackUrl: target.url,
    method: target.method,
    headers: Object.fromEntries(target.headers.map(({ name }) => [name, MASKED_VALUE])),
    bodyFormat: target.bodyFormat,
    timeoutSeconds: delivery.timeoutMs / 1000,
    expiresAfterSeconds: expiresAt === null ? null : (expiresAt - fireAt) / 1000,
    queue,
    priority,
    retry: {
      maxAttempts: retry.maxAttempts,
      backoffSeconds: retry.backoffMs.map((waitMs) => waitMs / 1000),
      jitter: retry.jitter,
    },
    idempotencyKey: idempotency?.key ?? null,
  };
}

function rejectedViewOf({ triggerId, fireAt, reason, at }: Rejection): RejectedView {
  const problem = REJECTION_PROBLEMS[reason];
  return {
    triggerId,
    status: 'rejected',
    fireAt: formatInstant(fireAt),
    endedAt: formatInstant(at),
    attempts: 0,
    nextAttemptAt: null,
    lastError: problem.detail,
    problem,
  };
}
