import {
  type AttemptResult,
  hasEnded,
  isPulled,
  type ReadTrigger,
  type Registration,
  type Rejection,
  type RunTemplate,
  type TriggerFired,
} from '@tocsin/domain';
import { renderWithPayload } from './payload';
import type {
  AttemptView,
  RegistrationView,
  RejectedView,
  RunView,
  TriggerView,
} from './response.schemas';
import { targetViewOf } from './targets';
import { formatInstant, formatInstantOrNull } from './time';
import { problemOfRejection } from './trigger-problems';
import { waitViewOf } from './wait-view';

export function renderTrigger(row: ReadTrigger | Rejection, region?: string): string {
  if (row.type === 'Rejection') return JSON.stringify({ ...rejectedViewOf(row), region });
  const view = triggerViewOf(row);
  if (region !== undefined) view.region = region;
  return renderWithPayload(view, row.registration.delivery);
}

/** All but the payload. */
export function triggerViewOf(trigger: ReadTrigger): TriggerView {
  const { handBackReason, registration, replayWaitMs } = trigger;
  const notTried = handBackReason === undefined ? undefined : `not tried: ${handBackReason}`;
  const isLeased = trigger.status === 'in_flight' && isPulled(registration);
  return {
    triggerId: trigger.triggerId,
    status: trigger.status,
    endedAt: hasEnded(trigger) ? formatInstant(trigger.statusAt) : null,
    attempts: trigger.attempts,
    nextAttemptAt: trigger.status === 'pending' ? formatInstant(trigger.statusAt) : null,
    ...(isLeased && { leaseUntil: formatInstant(trigger.statusAt) }),
    lastError: notTried ?? trigger.failures.at(-1)?.error ?? null,
    failures: trigger.failures.map(attemptViewOf),
    ...(trigger.waitingFor && { waitingFor: waitViewOf(trigger.waitingFor) }),
    cancelRequested: trigger.cancelRequested,
    ...registrationViewOf(registration),
    expiresAt: formatInstantOrNull(registration.expiresAt && registration.expiresAt + replayWaitMs),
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
  const { key, fireAt, expiresAt, acceptedAt, tracestate } = registration;
  return {
    key,
    fireAt: formatInstant(fireAt),
    expiresAt: formatInstantOrNull(expiresAt),
    acceptedAt: formatInstant(acceptedAt),
    ...runViewOf(registration, expiresAt === null ? null : expiresAt - fireAt),
    ...lineageViewOf(registration),
    ...(tracestate !== null && { tracestate }),
    idempotencyKey: registration.idempotency?.key ?? null,
    precise: registration.precise,
  };
}

/** Where a trigger came from. */
export function lineageViewOf({
  schedule,
  traceparent,
}: Pick<TriggerFired, 'schedule' | 'traceparent'>): Pick<
  TriggerView,
  'schedule' | 'slotAt' | 'traceparent'
> {
  const slotAt = formatInstantOrNull(schedule?.slotAt ?? null);
  return { schedule: schedule?.name ?? null, slotAt, traceparent };
}

/** All but the payload. */
export function runViewOf(
  { tags, queue, priority, delivery, retry }: Registration | RunTemplate,
  expiresAfterMs: number | null,
): RunView {
  return {
    ...targetViewOf(delivery.target),
    timeoutSeconds: delivery.timeoutMs / 1000,
    expiresAfterSeconds: expiresAfterMs === null ? null : expiresAfterMs / 1000,
    queue,
    priority,
    retry: {
      maxAttempts: retry.maxAttempts,
      backoffSeconds: retry.backoffMs.map((waitMs) => waitMs / 1000),
      jitter: retry.jitter,
    },
    tags: [...tags],
  };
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
