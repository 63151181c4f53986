import type { BodyFormat, Header, HttpMethod, Registration, Target, TopicTarget } from './trigger';

/** Null leaves a field as it is. */
export interface WebhookPatch {
  readonly type: 'WebhookPatch';
  readonly url: string | null;
  readonly method: HttpMethod | null;
  readonly headers: readonly Header[] | null;
  readonly bodyFormat: BodyFormat | null;
}

/** Null leaves a field as it is. A topic replaces the target whole. */
export interface Patch {
  readonly fireAt: number | null;
  readonly priority: number | null;
  readonly payload: Buffer | null;
  readonly target: WebhookPatch | TopicTarget;
}

export const SAME_TARGET: WebhookPatch = {
  type: 'WebhookPatch',
  url: null,
  method: null,
  headers: null,
  bodyFormat: null,
};

/** Why a patch, though valid in itself, does not fit its trigger. */
export type PatchFault = 'payload_with_get' | 'not_a_webhook';

const WEBHOOK_DEFAULTS = { method: 'POST', headers: [], bodyFormat: 'envelope' } as const;

export function patched(registration: Registration, patch: Patch): Registration | PatchFault {
  const { delivery } = registration;
  const target = patchedTarget(delivery.target, patch.target);
  if (!target) return 'not_a_webhook';
  const payload = patch.payload ?? delivery.payload;
  if (target.type === 'Webhook' && target.method === 'GET' && payload) return 'payload_with_get';

  return {
    ...(patch.fireAt === null ? registration : movedTo(registration, patch.fireAt)),
    priority: patch.priority ?? registration.priority,
    delivery: { ...delivery, target, payload },
  };
}

/** Its expiry moves along, and a run leaves its schedule's care. */
export function movedTo(registration: Registration, fireAt: number): Registration {
  const { expiresAt, schedule } = registration;
  return {
    ...registration,
    fireAt,
    expiresAt: expiresAt === null ? null : expiresAt + fireAt - registration.fireAt,
    schedule:
      schedule?.cause === 'slot' ? { ...schedule, cause: 'moved', holdsNext: false } : schedule,
  };
}

function patchedTarget(target: Target, patch: Patch['target']): Target | undefined {
  if (patch.type === 'TopicTarget') return patch;
  const url = patch.url ?? (target.type === 'Webhook' ? target.url : null);
  if (url === null) return (patch.method ?? patch.headers ?? patch.bodyFormat) ? undefined : target;

  const before = target.type === 'Webhook' ? target : WEBHOOK_DEFAULTS;
  return {
    type: 'Webhook',
    url,
    method: patch.method ?? before.method,
    headers: patch.headers ?? before.headers,
    bodyFormat: patch.bodyFormat ?? before.bodyFormat,
  };
}
