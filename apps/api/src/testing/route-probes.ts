/** A caller with something of each kind that a route can read or change. */
export interface Owner {
  readonly id: string;
  readonly apiKey: string;
  readonly spareKeyId: string;
  readonly triggerId: string;
  /** The key and the tag of that trigger, and the name of a schedule. */
  readonly name: string;
  readonly queue: string;
  readonly callbackUrl: string;
}

/** A request that works, and is about the owner's things, when it has the right key. */
export type Probe = {
  readonly path: string;
  readonly body?: unknown;
  /** For a request that finds the owner's thing, and is refused for the state of it. */
  readonly ownerGets?: number;
} & (
  | { readonly isFor: 'anyone' | 'any key' | 'admin' }
  /** Without `?caller=`, another caller's request is about its own things, and gets this status. */
  | { readonly isFor: 'owner'; readonly neighbourGets: number }
);

/** One for each operation of the OpenAPI document. The walk fails while a new route has none. */
export function probesOf(owner: Owner): Record<string, Probe> {
  const trigger = { callbackUrl: owner.callbackUrl, delaySeconds: 3600 };
  const triggerPath = `/v1/triggers/${owner.triggerId}`;
  const keyPath = `/v1/triggers/by-key/${owner.name}`;
  const schedule = { callbackUrl: owner.callbackUrl, everySeconds: 7200 };
  const schedulePath = `/v1/schedules/${owner.name}`;
  const past = { from: '2020-01-01T00:00:00Z', to: '2020-01-01T01:00:00Z' };
  const queuePath = `/v1/queues/${owner.queue}`;
  const callerPath = `/v1/admin/callers/${owner.id}`;
  const owners = (path: string, neighbourGets: number, body?: unknown): Probe => ({
    isFor: 'owner',
    path,
    body,
    neighbourGets,
  });
  const admins = (path: string, body?: unknown): Probe => ({ isFor: 'admin', path, body });
  return {
    'POST /v1/triggers': owners('/v1/triggers', 403, trigger),
    'POST /v1/triggers/batch': owners('/v1/triggers/batch', 200, { triggers: [trigger] }),
    'GET /v1/triggers/{id}': owners(triggerPath, 404),
    'PATCH /v1/triggers/{id}': owners(triggerPath, 404, { priority: 1 }),
    'GET /v1/triggers/by-key/{key}': owners(keyPath, 404),
    'PATCH /v1/triggers/by-key/{key}': owners(keyPath, 404, { priority: 2 }),
    'PUT /v1/triggers/by-key/{key}': owners(keyPath, 403, trigger),
    'GET /v1/triggers': owners('/v1/triggers', 200),
    'GET /v1/triggers/{id}/events': owners(`${triggerPath}/events`, 404),
    'POST /v1/triggers/{id}/replay': { ...owners(`${triggerPath}/replay`, 404), ownerGets: 409 },
    'GET /v1/stats': owners('/v1/stats', 200),
    'GET /v1/destinations': owners('/v1/destinations', 200),
    'GET /v1/dead-letters': owners('/v1/dead-letters', 200),
    'GET /v1/dead-letters/groups': owners('/v1/dead-letters/groups', 200),
    'POST /v1/dead-letters/replay': owners('/v1/dead-letters/replay', 200, {}),
    'GET /v1/whoami': { isFor: 'any key', path: '/v1/whoami' },
    'POST /v1/triggers/cancel': owners('/v1/triggers/cancel', 200, { tag: owner.name }),
    'DELETE /v1/triggers/{id}': owners(triggerPath, 404),
    'DELETE /v1/triggers/by-key/{key}': owners(keyPath, 404),
    'GET /v1/schedules': owners('/v1/schedules', 200),
    'GET /v1/schedules/{name}': owners(schedulePath, 404),
    'PUT /v1/schedules/{name}': owners(schedulePath, 403, schedule),
    'POST /v1/schedules/batch': owners('/v1/schedules/batch', 200, {
      schedules: [{ name: owner.name, ...schedule }],
    }),
    'POST /v1/schedules/{name}/pause': owners(`${schedulePath}/pause`, 404),
    'POST /v1/schedules/{name}/resume': owners(`${schedulePath}/resume`, 404),
    'POST /v1/schedules/{name}/run': owners(`${schedulePath}/run`, 404),
    'POST /v1/schedules/{name}/backfill': owners(`${schedulePath}/backfill`, 404, past),
    'DELETE /v1/schedules/{name}': owners(schedulePath, 404),
    'POST /v1/cron/preview': owners('/v1/cron/preview', 200, { cron: '@daily' }),
    'GET /v1/queues': owners('/v1/queues', 200),
    'GET /v1/queues/{name}': owners(queuePath, 200),
    'PUT /v1/queues/{name}': owners(queuePath, 200, { concurrency: 1 }),
    'PATCH /v1/queues/{name}': owners(queuePath, 200, { paused: true }),
    'GET /v1/admin/callers': admins('/v1/admin/callers'),
    'GET /v1/admin/callers/{id}': admins(callerPath),
    'PUT /v1/admin/callers/{id}': admins(callerPath, { allowedUrls: [] }),
    'GET /v1/admin/callers/{id}/keys': admins(`${callerPath}/keys`),
    'POST /v1/admin/callers/{id}/keys': admins(`${callerPath}/keys`),
    'DELETE /v1/admin/callers/{id}/keys/{keyId}': admins(`${callerPath}/keys/${owner.spareKeyId}`),
    'GET /v1/admin/callers/{id}/signing-secret': admins(`${callerPath}/signing-secret`),
    'POST /v1/admin/callers/{id}/signing-secret': admins(`${callerPath}/signing-secret`),
    'GET /v1/admin/cluster': admins('/v1/admin/cluster'),
    'GET /openapi.json': { isFor: 'anyone', path: '/openapi.json' },
    'GET /docs': { isFor: 'anyone', path: '/docs' },
  };
}
