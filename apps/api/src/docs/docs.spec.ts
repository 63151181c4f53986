import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import {
  batchItemSchema,
  breakerSchema,
  callerRequestSchema,
  openApiDocument,
  PROBLEM_KINDS,
} from '@tocsin/contracts';
import { newTriggerId } from '@tocsin/domain';
import { NOW, startTestApi } from '../testing/test-api';
import { renderReference } from './reference-page';
import { CREATED } from '../testing/recording-gateway';

const document = openApiDocument();
const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
);

let api;
let served;
beforeAll(async () => {
  const methods = ['get', 'post', 'put', 'patch', 'delete', 'all'];
  const spies = methods.map((method) => jest.spyOn(FastifyAdapter.prototype, method));
  api = await startTestApi();
  served = methods.flatMap((method, index) =>
    spies[index].mock.calls.map(([path]) => `${method} ${path.replace(/:(\w+)/g, '{$1}')}`),
  );
  jest.restoreAllMocks();
});
afterAll(() => api.close());

describe('the OpenAPI document', () => {
  it('is served without a key', async () => {
    expect((await api.app.inject({ url: '/openapi.json' })).json()).toEqual(document);
  });

  it('has exactly the routes that are served', () => {
    expect(operations.map(({ method, path }) => `${method} ${path}`).sort()).toEqual(served.sort());
  });

  it('defines exactly the schemas that it refers to', () => {
    const references = JSON.stringify(document).match(/(?<="\$ref":")[^"]+/g);
    const defined = Object.keys(document.components.schemas);
    expect(new Set(references)).toEqual(
      new Set(defined.map((name) => `#/components/schemas/${name}`)),
    );
  });

  it('has examples that are accepted', async () => {
    api.gateway.lookUpSchedule = async (caller, name) => {
      const put = api.gateway.scheduleCalls.find((call) => call.definition && call.name === name);
      return put ? { ...CREATED, ...put, type: 'Schedule' } : { type: 'NotFound' };
    };
    for (const { method, path, requestBody } of operations.filter(
      ({ requestBody }) => requestBody,
    )) {
      const key = /^\/v1\/(admin|apply)/.test(path) ? api.keys.admin : api.keys.shop;
      const name = path.startsWith('/v1/triggers')
        ? newTriggerId(NOW, 0, Buffer.alloc(10))
        : 'bank';
      api.gateway.outcomes = [{ type: 'Undecided' }];
      api.gateway.scheduleOutcomes = [{ ...CREATED, type: 'ScheduleChanged' }];
      api.gateway.backfillOutcome = { type: 'Undecided' };
      const { statusCode } = await api.call(method.toUpperCase(), path.replace(/{\w+}/, name), {
        headers: { authorization: `Bearer ${key}` },
        payload: requestBody.content['application/json'].example,
      });
      expect(`${method} ${path} ${statusCode}`).toMatch(/ 2\d\d$/);
    }
    expect(api.gateway.submissions).toHaveLength(5);
  });
});

describe('the reference page', () => {
  it('shows every route, and needs nothing from elsewhere', async () => {
    const { body } = await api.call('GET', '/docs', { headers: { authorization: '' } });
    for (const { path } of operations) expect(body).toContain(`<code>${path}</code>`);
    for (const anchor of body.match(/(?<=href="#)[^"]+/g)) expect(body).toContain(`id="${anchor}"`);
    expect(body).not.toMatch(/<script|<link|src=|url\(|href="http/);
  });

  it('escapes its text', () => {
    const info = { title: '<i>"&', version: '1', description: '`<i>`' };
    expect(renderReference({ ...document, info })).not.toContain('<i>');
  });
});

it('the manual names every field and problem code', () => {
  const manual = readFileSync(join(__dirname, '../../../../docs/api.md'), 'utf8');
  const names = [...Object.keys(batchItemSchema.shape), ...Object.keys(PROBLEM_KINDS)];
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

it("the page on callers names each of a caller's settings", () => {
  const page = readFileSync(join(__dirname, '../../../../docs/callers.md'), 'utf8');
  const names = Object.keys({ ...callerRequestSchema.shape, ...breakerSchema.shape });
  expect(names.filter((name) => !new RegExp(`[\`.]${name}[\`.]`).test(page))).toEqual([]);
});
