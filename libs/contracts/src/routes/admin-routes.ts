import { referenceTo } from '../openapi/components';
import { answer, body, pathParameter, problem, upgradeNeeded } from './parts';
import type { Route } from './route';

const id = pathParameter('id', "The caller's id.");
const keyId = pathParameter('keyId', 'The `keyId` that issuing the key gave.');

const noSuchCaller = problem('There is no such caller.');

export const ADMIN_ROUTES = {
  listCallers: {
    method: 'GET',
    path: '/v1/admin/callers',
    access: 'admin',
    summary: 'List callers',
    description: 'Needs the admin key.',
    responses: { 200: answer('Every caller, by id.', referenceTo('CallerList')) },
  },

  getCaller: {
    method: 'GET',
    path: '/v1/admin/callers/{id}',
    access: 'admin',
    summary: 'Read a caller',
    description: 'Needs the admin key. The answer can be edited and sent back with PUT.',
    parameters: [id],
    responses: { 200: answer('The caller.', referenceTo('Caller')), 404: noSuchCaller },
  },

  putCaller: {
    method: 'PUT',
    path: '/v1/admin/callers/{id}',
    access: 'admin',
    summary: 'Create a caller, or replace its settings',
    description:
      'Needs the admin key. A setting that is left out returns to its default. Keys, secrets and queues stay as they are.',
    parameters: [id],
    body: body('CallerRequest', {
      allowedUrls: ['https://billing.example/trials'],
      registersPerSecond: 500,
    }),
    responses: {
      200: answer('Replaced.', referenceTo('Caller')),
      201: answer('Created, with a signing secret and no keys.', referenceTo('Caller')),
      409: problem(
        'The service has as many callers as it may, or another caller has one of the `intakeTopics`.',
      ),
    },
  },

  listKeys: {
    method: 'GET',
    path: '/v1/admin/callers/{id}/keys',
    access: 'admin',
    summary: "List a caller's API keys",
    description: 'Needs the admin key. The keys themselves are not stored, so they are not shown.',
    parameters: [id],
    responses: { 200: answer('The keys that work.', referenceTo('KeyList')), 404: noSuchCaller },
  },

  issueKey: {
    method: 'POST',
    path: '/v1/admin/callers/{id}/keys',
    access: 'admin',
    summary: 'Issue an API key',
    description: "Needs the admin key. The caller's other keys go on working.",
    parameters: [id],
    body: body('KeyRequest', {}, false),
    responses: {
      201: answer('The key, which is shown this once.', referenceTo('IssuedKey')),
      409: problem('The caller has as many keys as it may.'),
      404: noSuchCaller,
    },
  },

  revokeKey: {
    method: 'DELETE',
    path: '/v1/admin/callers/{id}/keys/{keyId}',
    access: 'admin',
    summary: 'Revoke an API key',
    description:
      'Needs the admin key. Triggers that were registered with the key are not affected.',
    parameters: [id, keyId],
    responses: {
      200: answer('Revoked.', referenceTo('RevokedKey')),
      404: problem('There is no such caller, or it has no such key.'),
    },
  },

  getSigningSecret: {
    method: 'GET',
    path: '/v1/admin/callers/{id}/signing-secret',
    access: 'admin',
    summary: "Read a caller's signing secret",
    description: 'Needs the admin key.',
    parameters: [id],
    responses: {
      200: answer('The newest secret.', referenceTo('SigningSecret')),
      404: noSuchCaller,
    },
  },

  rotateSigningSecret: {
    method: 'POST',
    path: '/v1/admin/callers/{id}/signing-secret',
    access: 'admin',
    summary: "Rotate a caller's signing secret",
    description: 'Needs the admin key. During the overlap, the old secret and the new both sign.',
    parameters: [id],
    body: body('RotationRequest', { overlapSeconds: 3600 }, false),
    responses: {
      200: answer('The new secret.', referenceTo('SigningSecret')),
      404: noSuchCaller,
    },
  },

  getCluster: {
    method: 'GET',
    path: '/v1/admin/cluster',
    access: 'admin',
    summary: 'Show the cluster',
    description:
      "Needs the admin key. The stored format, each process's version, and each partition's owner and lag.",
    responses: { 200: answer('The cluster.', referenceTo('Cluster')) },
  },

  upgradeCluster: {
    method: 'POST',
    path: '/v1/admin/cluster/upgrade',
    access: 'admin',
    summary: 'Raise the stored format',
    description:
      'Needs the admin key. Call it once every process has been replaced: an older release cannot run afterwards. It is safe to repeat.',
    responses: {
      200: answer('The cluster writes the newest format.', referenceTo('Upgraded')),
      409: problem('Some processes are too old. The detail names them.'),
    },
  },

  putDuty: {
    method: 'PUT',
    path: '/v1/admin/cluster/duty',
    access: 'admin',
    summary: "Hand this region's global schedules over, or take them back",
    description:
      "Needs the admin key. They change hands within a few seconds, with no slot lost or repeated. The cluster's `globalSchedules` show when.",
    body: body('RegionDuty', { isStandingDown: false }),
    responses: { 200: answer('It is stored.', referenceTo('RegionDuty')), 409: upgradeNeeded },
  },

  apply: {
    method: 'POST',
    path: '/v1/apply',
    access: 'any key',
    summary: 'Make callers and their resources match a description',
    description:
      "It checks everything before it changes anything, and is safe to repeat. A caller's key can apply only its own queues, credentials, notices and schedules.",
    body: body('ApplyRequest', { owner: 'platform', dryRun: true, callers: {} }),
    responses: {
      200: answer('The changes.', referenceTo('Applied')),
      403: problem('The key may not change this, or the caller may not use a target.'),
      404: problem('A caller has no `settings` here, and does not exist.'),
      409: problem(
        'A resource has another owner, a limit would be passed, or the cluster needs an upgrade.',
      ),
      413: problem('A payload or the body is too large.'),
      429: problem('A caller is past one of its rates. Some changes may have been made.'),
    },
  },

  deleteCaller: {
    method: 'DELETE',
    path: '/v1/admin/callers/{id}',
    access: 'admin',
    summary: 'Delete a caller',
    description:
      'Needs the admin key. Its keys, secrets and settings are dropped, and its dead letters are cancelled.',
    parameters: [id],
    responses: {
      200: answer('It is gone.', referenceTo('CallerDeleted')),
      404: noSuchCaller,
      409: problem('It has unfinished triggers or schedules, or it is the configured caller.'),
    },
  },
} satisfies Record<string, Route>;
