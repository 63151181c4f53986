import type { Registration } from '@tocsin/domain';
import { fingerprintOf } from './fingerprint';
import { MAX_DELAY_SECONDS, MAX_YEARS_AHEAD } from './limits';
import { refusal } from './problem';
import type { TriggerRequest } from './trigger-request';

/** Fixes a request in time. The moment is an argument, since each way in has its own. */
export function registrationOf(
  request: TriggerRequest,
  caller: string,
  acceptedAt: number,
): Registration {
  const { timing, delivery, retry, idempotencyKey: key } = request;
  const fireAt = 'fireAt' in timing ? timing.fireAt : acceptedAt + timing.delayMs;
  if (fireAt - acceptedAt > MAX_DELAY_SECONDS * 1000) {
    const detail = `fireAt is more than ${MAX_YEARS_AHEAD} years ahead. Give an earlier time.`;
    throw refusal('invalid_field', detail, 'fireAt');
  }
  const idempotency = key === null ? null : { key, fingerprint: fingerprintOf(request) };
  return { caller, acceptedAt, fireAt, delivery, retry, idempotency };
}
