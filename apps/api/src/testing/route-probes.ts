import { type Access, type Route, ROUTES } from '@tocsin/contracts';

/** A caller with something of each kind that a route can read or change. */
export interface Owner {
  readonly id: string;
  readonly apiKey: string;
  readonly spareKeyId: string;
  readonly triggerId: string;
  /** The key and the tag of that trigger, and the name of a schedule. */
  readonly name: string;
  /** The name of a queue, and of a credential. */
  readonly queue: string;
  readonly callbackUrl: string;
}

/** A request that works, and is about the owner's things, when it has the right key. */
export interface Probe extends Particulars {
  readonly access: Access;
  readonly path: string;
}

/** What the route table does not say. */
interface Particulars {
  /** In place of the table's example. */
  readonly body?: unknown;
  /** Without `?caller=`, another caller's request is about its own things, and gets this status. */
  readonly neighbourGets?: number;
  /** For a request that finds the owner's thing, and is refused for the state of it. */
  readonly ownerGets?: number;
}

type CallerRouteName = {
  [Name in keyof typeof ROUTES]: (typeof ROUTES)[Name]['access'] extends 'caller' ? Name : never;
}[keyof typeof ROUTES];

/** In an order in which each works: a thing is deleted after the other routes have used it. */
function particularsOf({
  callbackUrl,
  name,
}: Owner): Record<CallerRouteName, Particulars & { neighbourGets: number }> {
  const trigger = { callbackUrl, delaySeconds: 3600 };
  const schedule = { callbackUrl, everySeconds: 7200 };
  const past = { from: '2020-01-01T00:00:00Z', to: '2020-01-01T01:00:00Z' };
  return {
    registerTrigger: { neighbourGets: 403, body: trigger },
    registerBatch: { neighbourGets: 200, body: { triggers: [trigger] } },
    getFingerprints: { neighbourGets: 200 },
    getTrigger: { neighbourGets: 404 },
    updateTrigger: { neighbourGets: 404, body: { priority: 1 } },
    getTriggerByKey: { neighbourGets: 404 },
    updateTriggerByKey: { neighbourGets: 404, body: { priority: 2 } },
    putTriggerByKey: { neighbourGets: 403, body: trigger },
    listTriggers: { neighbourGets: 200 },
    getTriggerEvents: { neighbourGets: 404 },
    replayTrigger: { neighbourGets: 404, ownerGets: 409 },
    getStats: { neighbourGets: 200 },
    listDestinations: { neighbourGets: 200 },
    listDeadLetters: { neighbourGets: 200 },
    groupDeadLetters: { neighbourGets: 200 },
    replayDeadLetters: { neighbourGets: 200, body: {} },
    retarget: { neighbourGets: 403, body: { from: 'https://old.example', to: callbackUrl } },
    getJob: { neighbourGets: 404, ownerGets: 404 },
    resetBreaker: { neighbourGets: 200 },
    getNotices: { neighbourGets: 404 },
    deleteNotices: { neighbourGets: 404 },
    putNotices: { neighbourGets: 403, body: { callbackUrl } },
    getOwnSigningSecret: { neighbourGets: 200 },
    cancelTag: { neighbourGets: 200, body: { tag: name } },
    cancelTrigger: { neighbourGets: 404 },
    cancelTriggerByKey: { neighbourGets: 404 },
    listSchedules: { neighbourGets: 200 },
    getSchedule: { neighbourGets: 404 },
    patchSchedule: { neighbourGets: 404, body: { priority: 3 } },
    putSchedule: { neighbourGets: 403, body: schedule },
    putSchedules: { neighbourGets: 200, body: { schedules: [{ name, ...schedule }] } },
    pauseSchedule: { neighbourGets: 404 },
    resumeSchedule: { neighbourGets: 404 },
    runSchedule: { neighbourGets: 404 },
    backfillSchedule: { neighbourGets: 404, body: past },
    deleteSchedule: { neighbourGets: 404 },
    previewCron: { neighbourGets: 200 },
    listQueues: { neighbourGets: 200 },
    getQueue: { neighbourGets: 200 },
    putQueue: { neighbourGets: 200 },
    patchQueue: { neighbourGets: 200 },
    pull: { neighbourGets: 200 },
    ack: { neighbourGets: 200 },
    nack: { neighbourGets: 200 },
    release: { neighbourGets: 200 },
    extend: { neighbourGets: 200 },
    listCredentials: { neighbourGets: 200 },
    getCredential: { neighbourGets: 404 },
    deleteCredential: { neighbourGets: 404 },
    putCredential: { neighbourGets: 201 },
  };
}

/** One for each entry of the route table, by its method and path. Callers' routes come first. */
export function probesOf(owner: Owner): [string, Probe][] {
  const order = Object.keys({ ...particularsOf(owner), ...ROUTES });
  const particulars: Record<string, Partial<Probe>> = {
    ...particularsOf(owner),
    deleteCaller: { path: '/v1/admin/callers/idle' },
  };
  return Object.entries<Route>(ROUTES)
    .sort(([one], [other]) => order.indexOf(one) - order.indexOf(other))
    .map(([name, { method, path, access, body }]) => [
      `${method} ${path}`,
      {
        access,
        path: pathTo(owner, path),
        body: body?.content['application/json']?.example,
        ...particulars[name],
      },
    ]);
}

function pathTo(owner: Owner, template: string): string {
  return template
    .replace('triggers/{id}', `triggers/${owner.triggerId}`)
    .replace('by-key/{key}', `by-key/${owner.name}`)
    .replace('schedules/{name}', `schedules/${owner.name}`)
    .replace('queues/{name}', `queues/${owner.queue}`)
    .replace('credentials/{name}', `credentials/${owner.queue}`)
    .replace('{jobId}', 'unknown')
    .replace('callers/{id}', `callers/${owner.id}`)
    .replace('keys/{keyId}', `keys/${owner.spareKeyId}`);
}
