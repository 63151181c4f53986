import { referenceTo } from '../openapi/components';
import { answer, body, pathParameter, problem } from './parts';
import type { Route } from './route';

const name = pathParameter('name', 'The name that webhooks give as `credential`.');
const notFound = problem('The caller has no such credential, or `caller` names no known caller.');

export const CREDENTIAL_ROUTES = {
  listCredentials: {
    method: 'GET',
    path: '/v1/credentials',
    access: 'caller',
    summary: 'List credentials',
    description: "The caller's credentials by name, without their secrets.",
    responses: { 200: answer('The credentials.', referenceTo('CredentialList')) },
  },

  getCredential: {
    method: 'GET',
    path: '/v1/credentials/{name}',
    access: 'caller',
    summary: 'Read a credential',
    description: 'Its secret is never shown.',
    parameters: [name],
    responses: { 200: answer('The credential.', referenceTo('Credential')), 404: notFound },
  },

  putCredential: {
    method: 'PUT',
    path: '/v1/credentials/{name}',
    access: 'caller',
    summary: 'Create or rotate a credential',
    description: 'Triggers that are waiting use it from their next attempt.',
    parameters: [name],
    body: body('CredentialRequest', {
      urls: ['https://api.shop.example'],
      headers: { 'X-Api-Key': 'a secret' },
    }),
    responses: {
      200: answer('It has replaced the one with this name.', referenceTo('Credential')),
      201: answer('It is new.', referenceTo('Credential')),
      403: problem('The caller may not call the token URL, or `caller` names someone else.'),
      409: problem(
        'The caller has as many credentials as it may, or the cluster needs an upgrade.',
      ),
      429: problem('The caller is changing its credentials too often.'),
    },
  },

  deleteCredential: {
    method: 'DELETE',
    path: '/v1/credentials/{name}',
    access: 'caller',
    summary: 'Delete a credential',
    description: 'An attempt that names it then fails, and nothing is sent.',
    parameters: [name],
    responses: { 200: answer('It is gone.', referenceTo('CredentialDeleted')), 404: notFound },
  },
} satisfies Record<string, Route>;
