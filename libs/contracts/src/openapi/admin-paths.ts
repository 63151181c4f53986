import { referenceTo } from './components';
import type { Operation, Paths } from './openapi.types';
import { answer, body, bodyProblems, commonProblems, pathParameter, problem } from './parts';

const id = pathParameter('id', "The caller's id.");
const keyId = pathParameter('keyId', 'The `keyId` that issuing the key gave.');

const adminProblems = { ...commonProblems, 403: problem('The key is not the admin key.') };
const oneCallerProblems = { ...adminProblems, 404: problem('There is no such caller.') };

const listCallers: Operation = {
  operationId: 'listCallers',
  summary: 'List callers',
  description: 'Needs the admin key.',
  responses: { 200: answer('Every caller, by id.', referenceTo('CallerList')), ...adminProblems },
};

const getCaller: Operation = {
  operationId: 'getCaller',
  summary: 'Read a caller',
  description: 'Needs the admin key. The answer can be edited and sent back with PUT.',
  parameters: [id],
  responses: { 200: answer('The caller.', referenceTo('Caller')), ...oneCallerProblems },
};

const putCaller: Operation = {
  operationId: 'putCaller',
  summary: 'Create a caller, or replace its settings',
  description:
    'Needs the admin key. A setting that is left out returns to its default. Keys, secrets and queues stay as they are.',
  parameters: [id],
  requestBody: body('CallerRequest', {
    allowedUrls: ['https://billing.example/trials'],
    registersPerSecond: 500,
  }),
  responses: {
    200: answer('Replaced.', referenceTo('Caller')),
    201: answer('Created, with a signing secret and no keys.', referenceTo('Caller')),
    409: problem(
      'The service has as many callers as it may, or another caller has one of the `intakeTopics`.',
    ),
    ...adminProblems,
    ...bodyProblems,
  },
};

const listKeys: Operation = {
  operationId: 'listKeys',
  summary: "List a caller's API keys",
  description: 'Needs the admin key. The keys themselves are not stored, so they are not shown.',
  parameters: [id],
  responses: { 200: answer('The keys that work.', referenceTo('KeyList')), ...oneCallerProblems },
};

const issueKey: Operation = {
  operationId: 'issueKey',
  summary: 'Issue an API key',
  description: "Needs the admin key. The caller's other keys go on working.",
  parameters: [id],
  responses: {
    201: answer('The key, which is shown this once.', referenceTo('IssuedKey')),
    409: problem('The caller has as many keys as it may.'),
    ...oneCallerProblems,
    ...bodyProblems,
  },
};

const revokeKey: Operation = {
  operationId: 'revokeKey',
  summary: 'Revoke an API key',
  description: 'Needs the admin key. Triggers that were registered with the key are not affected.',
  parameters: [id, keyId],
  responses: {
    200: answer('Revoked.', referenceTo('RevokedKey')),
    ...adminProblems,
    404: problem('There is no such caller, or it has no such key.'),
  },
};

const getSigningSecret: Operation = {
  operationId: 'getSigningSecret',
  summary: "Read a caller's signing secret",
  description: 'Needs the admin key.',
  parameters: [id],
  responses: {
    200: answer('The newest secret.', referenceTo('SigningSecret')),
    ...oneCallerProblems,
  },
};

const rotateSigningSecret: Operation = {
  operationId: 'rotateSigningSecret',
  summary: "Rotate a caller's signing secret",
  description: 'Needs the admin key. During the overlap, the old secret and the new both sign.',
  parameters: [id],
  requestBody: body('RotationRequest', { overlapSeconds: 3600 }, false),
  responses: {
    200: answer('The new secret.', referenceTo('SigningSecret')),
    ...oneCallerProblems,
    ...bodyProblems,
  },
};

const getCluster: Operation = {
  operationId: 'getCluster',
  summary: "See each partition's owner and lag",
  description: 'Needs the admin key.',
  responses: { 200: answer('The partitions.', referenceTo('Cluster')), ...adminProblems },
};

export const ADMIN_PATHS: Paths = {
  '/v1/admin/callers': { get: listCallers },
  '/v1/admin/callers/{id}': { get: getCaller, put: putCaller },
  '/v1/admin/callers/{id}/keys': { get: listKeys, post: issueKey },
  '/v1/admin/callers/{id}/keys/{keyId}': { delete: revokeKey },
  '/v1/admin/callers/{id}/signing-secret': { get: getSigningSecret, post: rotateSigningSecret },
  '/v1/admin/cluster': { get: getCluster },
};
