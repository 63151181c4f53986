import {
  carrying,
  mapHeaders,
  mapSecrets,
  type SecretMapper,
  takesPayload,
  type Target,
  type Webhook,
  webhookFrom,
  type WebhookPatch,
} from './targets';
import type { Delivery, PayloadType, Registration } from './trigger';

/** A webhook is changed field by field. Any other kind of target replaces the old one whole. */
export type TargetPatch = WebhookPatch | Exclude<Target, Webhook>;

/** Null leaves a field as it is. */
export interface Patch {
  readonly fireAt: number | null;
  readonly priority: number | null;
  readonly payload: Buffer | null;
  /** That of the new payload. It is `json` if there is none. */
  readonly payloadType: PayloadType;
  readonly target: TargetPatch;
}

/** Why a patch, though valid in itself, does not fit its trigger. */
export type PatchFault = 'payload_with_get' | 'not_a_webhook' | 'envelope_without_json';

export function patched(registration: Registration, patch: Patch): Registration | PatchFault {
  const delivery = patchedDelivery(registration.delivery, patch);
  if (typeof delivery === 'string') return delivery;
  return {
    ...(patch.fireAt === null ? registration : movedTo(registration, patch.fireAt)),
    priority: patch.priority ?? registration.priority,
    delivery,
  };
}

export function patchedDelivery(
  delivery: Delivery,
  patch: Pick<Patch, 'target' | 'payload' | 'payloadType'>,
): Delivery | PatchFault {
  const target = patchedTarget(delivery.target, patch.target);
  if (!target) return 'not_a_webhook';
  const { payload, payloadType } = patch.payload ? patch : delivery;
  if (payload && !takesPayload(target)) return 'payload_with_get';
  if (payloadType !== 'json' && asksForEnvelope(patch.target)) return 'envelope_without_json';
  return { ...delivery, target: carrying(target, payloadType), payload, payloadType };
}

/** Its expiry moves by as much. A run becomes `moved`, so its schedule no longer waits for it. */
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

export function mapPatchSecrets(patch: TargetPatch, map: SecretMapper): TargetPatch {
  if (patch.type !== 'WebhookPatch') return mapSecrets(patch, map);
  return { ...patch, headers: patch.headers && mapHeaders(patch.headers, map) };
}

function asksForEnvelope(patch: TargetPatch): boolean {
  return patch.type === 'WebhookPatch' && patch.bodyFormat === 'envelope';
}

function patchedTarget(target: Target, patch: TargetPatch): Target | undefined {
  if (patch.type !== 'WebhookPatch') return patch;
  const { url, method, headers, bodyFormat, credential } = patch;
  const isEmpty = (url ?? method ?? headers ?? bodyFormat ?? credential) === null;
  return isEmpty ? target : webhookFrom(patch, target.type === 'Webhook' ? target : undefined);
}
