import { deepStrictEqual, ok } from 'node:assert';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { NAMED_SCHEMAS, openApiDocument } from '@tocsin/contracts';
import { ManualClock, testHost } from '@tocsin/system/testing';
import type { InjectOptions, LightMyRequestResponse } from 'fastify';
import { z } from 'zod';
import { ApiModule } from '../api.module';
import { ConfiguredCallers } from '../auth/configured-callers';
import { createHttpApp } from '../http/create-http-app';
import { RecordingGateway } from './recording-gateway';

export const NOW = Date.UTC(2027, 0, 1);
export const KEYS = { admin: 'admin-secret', shop: 'shop-secret', bank: 'bank-secret' };

export interface TestApi {
  readonly app: NestFastifyApplication;
  readonly gateway: RecordingGateway;
  /** Calls as the caller `shop`, and fails unless the answer is one that OpenAPI describes. */
  call(method: Method, url: string, options?: InjectOptions): Promise<LightMyRequestResponse>;
}

type Method = 'GET' | 'POST' | 'DELETE';

export async function startTestApi(): Promise<TestApi> {
  const gateway = new RecordingGateway();
  const host = testHost({ clock: new ManualClock(NOW) });
  const callers = new ConfiguredCallers({
    adminKey: KEYS.admin,
    callers: [
      { id: 'shop', apiKey: KEYS.shop },
      { id: 'bank', apiKey: KEYS.bank },
    ],
  });
  const app = await createHttpApp(ApiModule.register({ gateway, callers, host }), host);
  return {
    app,
    gateway,
    async call(method, url, options = {}) {
      const headers = { authorization: `Bearer ${KEYS.shop}`, ...options.headers };
      const response = await app.inject({ ...options, method, url, headers });
      expectDocumented(method, url, response);
      return response;
    },
  };
}

const { paths } = openApiDocument();

function expectDocumented(method: Method, url: string, response: LightMyRequestResponse): void {
  const [path = ''] = url.split('?');
  const operation = (paths[path] ?? paths[path.replace(/[^/]+$/, '{id}')])?.[method.toLowerCase()];
  const [mediaType = ''] = String(response.headers['content-type']).split(';');
  const schema = operation?.responses[response.statusCode]?.content[mediaType]?.schema;
  ok(schema, `${method} ${path} is not documented to answer ${response.statusCode} ${mediaType}`);
  const references = (schema.anyOf ?? [schema]).map(({ $ref }) => $ref?.split('/').at(-1));
  const choices = Object.entries(NAMED_SCHEMAS).filter(([name]) => references.includes(name));
  if (choices.length === 0) return;
  // Parsing drops what a schema does not name, so equality also rules out undocumented fields.
  const body: unknown = JSON.parse(response.body);
  deepStrictEqual(z.union(choices.map(([, choice]) => choice)).parse(body), body);
}
