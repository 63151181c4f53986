import type { TriggerFired } from '@tocsin/domain';
import { renderWithPayload } from '../payload';
import { formatInstant } from '../time';
import { lineageViewOf } from '../trigger-view';
import type { PulledTrigger } from './pull.schemas';

export function renderPulledTrigger(
  fired: TriggerFired,
  receipt: string,
  jsonAsText: boolean,
): string {
  const { triggerId, attempt, key, delivery } = fired;
  const view: PulledTrigger = {
    triggerId,
    receipt,
    attempt,
    fireAt: formatInstant(fired.fireAt),
    key,
    leaseUntil: formatInstant(fired.lease.until),
    ...lineageViewOf(fired),
    tracestate: fired.tracestate ?? undefined,
  };
  const isAsText = jsonAsText && delivery.payloadType === 'json';
  return renderWithPayload(view, isAsText ? { ...delivery, payloadType: 'text' } : delivery);
}
