import { PROBLEM_KINDS } from '../problem';
import { componentSchemas } from './components';
import type { OpenApiDocument } from './openapi.types';
import { PATHS } from './paths';

export function openApiDocument(): OpenApiDocument {
  return {
    openapi: '3.1.0',
    info: {
      title: 'Tocsin API',
      version: '1',
      description:
        'Tocsin calls a URL at the time you give, at least once. Send your key as `Authorization: Bearer <key>`. Bodies are JSON in UTF-8, and any field but `payload` may be `null` to leave it out.',
    },
    security: [{ apiKey: [] }],
    paths: PATHS,
    components: {
      schemas: componentSchemas(),
      securitySchemes: { apiKey: { type: 'http', scheme: 'bearer' } },
    },
    'x-problems': PROBLEM_KINDS,
  };
}
