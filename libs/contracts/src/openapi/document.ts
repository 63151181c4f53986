import { PROBLEM_KINDS } from '../problem';
import { ROUTES } from '../routes';
import { componentSchemas } from './components';
import type { OpenApiDocument } from './openapi.types';
import { pathsOf } from './paths';
import { tagsOf } from './tags';
import { WEBHOOKS, WEBHOOKS_TAG } from './webhooks';

export function openApiDocument(): OpenApiDocument {
  const paths = pathsOf(ROUTES);
  return {
    openapi: '3.1.0',
    info: {
      title: 'Tocsin API',
      version: '1',
      description:
        'Tocsin calls a URL, or publishes to a Kafka topic, at the time you give or on a schedule, at least once. Send your API key or JWT as `Authorization: Bearer <key>`. Bodies are JSON in UTF-8, and any field but `payload` may be `null` to leave it out.',
    },
    servers: [{ url: '/' }],
    security: [{ apiKey: [] }],
    tags: [...tagsOf(paths), WEBHOOKS_TAG],
    paths,
    webhooks: WEBHOOKS,
    components: {
      schemas: componentSchemas(),
      securitySchemes: { apiKey: { type: 'http', scheme: 'bearer' } },
    },
    'x-problems': PROBLEM_KINDS,
  };
}
