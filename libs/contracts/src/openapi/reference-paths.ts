import type { Operation, Paths } from './openapi.types';
import { answer, text } from './parts';

const getOpenApi: Operation = {
  operationId: 'getOpenApi',
  summary: 'Get the OpenAPI document',
  description: 'Needs no key.',
  security: [],
  responses: { 200: answer('OpenAPI 3.1.', { type: 'object' }) },
};

const getDocs: Operation = {
  operationId: 'getDocs',
  summary: 'Read the reference',
  description: 'Needs no key.',
  security: [],
  responses: { 200: answer('The OpenAPI document as a web page.', text, 'text/html') },
};

export const REFERENCE_PATHS: Paths = {
  '/openapi.json': { get: getOpenApi },
  '/docs': { get: getDocs },
};
