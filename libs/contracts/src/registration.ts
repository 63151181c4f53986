import type { CallerSettings, Delivery, Registration } from '@tocsin/domain';
import { fingerprintOf } from './fingerprint';
import { MAX_DELAY_SECONDS, MAX_YEARS_AHEAD } from './limits';
import { refusal } from './problem';
import type { TriggerRequest } from './trigger-request';

/** What a request does not say for itself. Each way in has its own. */
export interface Acceptance {
  readonly caller: string;
  readonly settings: CallerSettings;
  readonly acceptedAt: number;
  /** From 0 up to, but not including, 1. */
  readonly random: { fraction(): number };
  seal(headerValue: string): string;
}

/** Fixes a request in time, and holds it to its caller's limit on size. */
export function registrationOf(request: TriggerRequest, acceptance: Acceptance): Registration {
  const { caller, settings, acceptedAt } = acceptance;
  const { expiresAfterMs, queue, priority, retry, idempotencyKey: key } = request;
  expectPayloadToFit(request.delivery.payload, settings.maxPayloadBytes);
  const fireAt = fireAtOf(request, acceptance);
  return {
    caller,
    acceptedAt,
    fireAt,
    expiresAt: expiresAfterMs === null ? null : fireAt + expiresAfterMs,
    queue,
    priority,
    delivery: sealed(request.delivery, acceptance),
    retry,
    // Of the request as it came: jitter and sealing come out differently each time.
    idempotency: key === null ? null : { key, fingerprint: fingerprintOf(request) },
  };
}

function expectPayloadToFit(payload: Buffer | null, maxBytes: number): void {
  if (payload === null || payload.length <= maxBytes) return;
  const detail = `payload is ${payload.length} bytes, and this caller's limit is ${maxBytes}. Store the data elsewhere and send a reference to it.`;
  throw refusal('payload_too_large', detail, 'payload');
}

function fireAtOf(request: TriggerRequest, { settings, acceptedAt, random }: Acceptance): number {
  const { timing } = request;
  const askedAt = 'fireAt' in timing ? timing.fireAt : acceptedAt + timing.delayMs;
  if (askedAt - acceptedAt > MAX_DELAY_SECONDS * 1000) {
    const detail = `fireAt is more than ${MAX_YEARS_AHEAD} years ahead. Give an earlier time.`;
    throw refusal('invalid_field', detail, 'fireAt');
  }
  const jitterMs = request.jitterMs ?? settings.jitterMs;
  return jitterMs === 0 ? askedAt : askedAt + Math.round(random.fraction() * jitterMs);
}

function sealed(delivery: Delivery, acceptance: Acceptance): Delivery {
  const { target } = delivery;
  if (target.headers.length === 0) return delivery;
  const headers = target.headers.map(({ name, value }) => ({
    name,
    value: acceptance.seal(value),
  }));
  return { ...delivery, target: { ...target, headers } };
}
