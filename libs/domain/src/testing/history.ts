import type * as Commands from '../commands';
import type * as Events from '../events';
import type { Patch } from '../patch';
import { byId, type Registration } from '../trigger';
import { aRegistration, aResult, EMPTY_PATCH, NOW } from './examples';

/** The steps of one trigger's life, to start a spec from. */
export const triggerId = 'trg_first';
export const subject: Events.Subject = { triggerId, caller: 'shop', key: null };
export const LEASE_END = NOW + 25_000;

export const registered = (overrides: Partial<Registration> = {}): Events.TriggerRegistered => ({
  type: 'TriggerRegistered',
  triggerId,
  registration: aRegistration(overrides),
  jobsBefore: 0,
});

export const fired = (lease = 1, attempt = lease): Events.TriggerFired => ({
  type: 'TriggerFired',
  ...subject,
  attempt,
  fireAt: NOW,
  dueAt: NOW,
  lease: { number: lease, until: LEASE_END },
  delivery: aRegistration().delivery,
  schedule: null,
  traceparent: null,
  tracestate: null,
  precise: false,
  waitedFor: null,
});

export const retried = (nextAttemptAt = NOW): Events.TriggerRetried => ({
  type: 'TriggerRetried',
  ...subject,
  failure: aResult(500),
  nextAttemptAt,
});

export const released = (reason = 'no socket', nextAttemptAt = NOW): Events.LeaseReleased => ({
  type: 'LeaseReleased',
  triggerId,
  reason,
  nextAttemptAt,
});

export const delivered: Events.TriggerDelivered = {
  type: 'TriggerDelivered',
  ...subject,
  result: aResult(200),
};
export const cancelRequested: Events.TriggerCancelRequested = {
  type: 'TriggerCancelRequested',
  triggerId,
  purge: false,
};
export const cancelled: Events.TriggerCancelled = {
  type: 'TriggerCancelled',
  ...subject,
  failure: null,
};

export const deadLettered: Events.TriggerDeadLettered = {
  type: 'TriggerDeadLettered',
  triggerId,
  registration: aRegistration(),
  attempts: 1,
  failures: [aResult(410)],
};

export const cancelOf = (id = triggerId, purge = false): Commands.CancelTrigger => ({
  type: 'CancelTrigger',
  caller: 'shop',
  ref: byId(id),
  purge,
});

export const updateOf = (patch: Partial<Patch>, id = triggerId): Commands.UpdateTrigger => ({
  type: 'UpdateTrigger',
  caller: 'shop',
  ref: byId(id),
  patch: { ...EMPTY_PATCH, ...patch },
});

export const cancelTag = (tag: string, jobId = 'first'): Commands.CancelTag => ({
  type: 'CancelTag',
  caller: 'shop',
  tag,
  jobId,
});
