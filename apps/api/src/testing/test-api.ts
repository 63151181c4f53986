import { deepStrictEqual, ok } from 'node:assert';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { ClusterProcess } from '@tocsin/cluster';
import { NAMED_SCHEMAS, openApiDocument } from '@tocsin/contracts';
import { type CallerSettings, DAY_MS, DEFAULT_CALLER_SETTINGS } from '@tocsin/domain';
import type { FormatVersion } from '@tocsin/formats';
import type { History } from '@tocsin/history';
import { LogFaults } from '@tocsin/log';
import { ManualClock, testHost } from '@tocsin/system/testing';
import type { InjectOptions, LightMyRequestResponse } from 'fastify';
import { z } from 'zod';
import { ApiModule } from '../api.module';
import type { JwtSettings } from '../auth/jwt-settings';
import type { ForwardingSettings } from '../forwarding/forwarding-settings';
import { createHttpApp } from '../http/create-http-app';
import { emptyHistory } from './empty-history';
import { type LaggingControl, startLaggingControl } from './lagging-control';
import { RecordingGateway } from './recording-gateway';

export const NOW = Date.UTC(2027, 0, 1);
/** How many partitions every topic has. */
const TOPIC_PARTITIONS = 12;
/** Of both callers, `shop` and `bank`. */
export const SETTINGS: CallerSettings = {
  ...DEFAULT_CALLER_SETTINGS,
  allowedUrls: ['https://shop.example', 'https://billing.example'],
};

export interface TestApi extends LaggingControl {
  readonly app: NestFastifyApplication;
  readonly gateway: RecordingGateway;
  readonly history: History;
  readonly clock: ManualClock;
  /** What a listing of the cluster's processes gives. */
  readonly roster: { processes: ClusterProcess[] | undefined };
  readonly keys: Readonly<Record<'admin' | 'shop' | 'bank', string>>;
  /** Calls as the caller `shop`, and fails unless the answer is one that OpenAPI describes. */
  call(method: Method, url: string, options?: InjectOptions): Promise<LightMyRequestResponse>;
}

type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

export async function startTestApi(
  jwt?: JwtSettings | JwtSettings[],
  format?: FormatVersion,
  forwarding?: ForwardingSettings,
): Promise<TestApi> {
  const gateway = new RecordingGateway();
  const history = emptyHistory();
  const roster: TestApi['roster'] = { processes: [] };
  const list = () => Promise.resolve(roster.processes);
  const clock = new ManualClock(NOW);
  const host = testHost({ clock });
  const { control, elsewhere, close } = await startLaggingControl(clock, format);
  const keyOfNew = async (caller: string): Promise<string> => {
    await control.putCaller(caller, SETTINGS);
    return (await control.issueKey(caller)).apiKey;
  };
  const [shop, bank] = await Promise.all([keyOfNew('shop'), keyOfNew('bank')]);
  const keys = { admin: 'admin-secret', shop, bank };
  const module = ApiModule.register({
    gateway,
    control,
    history,
    faults: new LogFaults(host.logger),
    processes: { list, listAll: list },
    foreignTopics: { partitionCount: () => Promise.resolve(TOPIC_PARTITIONS) },
    retentionMs: DAY_MS,
    adminKey: keys.admin,
    jwt: jwt && [jwt].flat(),
    forwarding,
    host,
  });
  const app = await createHttpApp(module, host);
  return {
    app,
    gateway,
    history,
    clock,
    roster,
    keys,
    control,
    elsewhere,
    async call(method, url, options = {}) {
      const headers = { authorization: `Bearer ${shop}`, ...options.headers };
      const response = await app.inject({ ...options, method, url, headers });
      expectDocumented(method, url, response);
      return response;
    },
    async close() {
      await app.close();
      await close();
    },
  };
}

const { paths } = openApiDocument();

function expectDocumented(method: Method, url: string, response: LightMyRequestResponse): void {
  const [path = ''] = url.split('?');
  const operation = Object.entries(paths)
    .filter(([template]) => new RegExp(`^${template.replace(/{\w+}/g, '[^/]+')}$`).test(path))
    .map(([, operations]) => operations[method.toLowerCase()])
    .find((each) => each !== undefined);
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
