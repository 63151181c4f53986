import { deepStrictEqual, ok, strictEqual } from 'node:assert';
import type { OpenApiDocument } from '@tocsin/contracts';
import { type Owner, type Probe, probesOf } from './route-probes';

/** Sends one request, with no `Authorization` header if there is no key. */
export type Call = (
  method: string,
  path: string,
  key: string | undefined,
  body?: unknown,
) => Promise<{ status: number; text: string }>;

export interface WalkOptions {
  readonly adminKey: string;
  /** A loopback origin for triggers and schedules to name. */
  readonly receiverUrl: string;
}

/** In the owner's settings and triggers, so that a leak of any of them shows. */
const MARK = 'only-the-owner-sees-this';
const MARKED_RATE = 123.456;

/**
 * Shows, for every route in the served OpenAPI document, that a request with no key, a dead key or
 * another caller's neither reads nor changes anything. Resolves to the routes that it walked.
 */
export function walkRoutes(call: Call, options: WalkOptions): Promise<string[]> {
  return new RouteWalk(call, options).run();
}

class RouteWalk {
  private readonly secrets = [MARK, String(MARKED_RATE)];

  constructor(
    private readonly call: Call,
    private readonly options: WalkOptions,
  ) {}

  async run(): Promise<string[]> {
    const owner = await this.createOwner();
    const neighbourKey = await this.createCaller('neighbour', {});
    await this.createCaller('idle', {});
    const deadKeys = [undefined, 'not-a-key', await this.revokedKeyOf(owner)];
    const probes = probesOf(owner);
    await this.expectEveryRouteIn(probes);

    const before = await this.everythingOf(owner);
    for (const [route, probe] of probes) {
      if (probe.access === 'anyone') {
        await this.expectNothingRead(route, probe, undefined, 200);
      } else if (probe.access === 'any key') {
        for (const key of deadKeys) await this.expectNothingRead(route, probe, key, 401);
        await this.expectNothingRead(route, probe, neighbourKey, 200);
      } else {
        const asOwner = { ...probe, path: `${probe.path}?caller=${owner.id}` };
        for (const key of deadKeys) {
          await this.expectNothingRead(route, probe, key, 401);
          await this.expectNothingRead(route, asOwner, key, 401);
        }
        await this.expectNothingRead(route, asOwner, neighbourKey, 403);
        const status = probe.neighbourGets ?? 403;
        await this.expectNothingRead(route, probe, neighbourKey, status);
        if (probe.access === 'admin') await this.expectNothingRead(route, probe, owner.apiKey, 403);
      }
      deepStrictEqual(await this.everythingOf(owner), before, `${route} changed something`);
    }

    // A probe that fails for everyone would prove nothing.
    for (const [route, { access, path, body, ownerGets }] of probes) {
      const key = access === 'admin' ? this.options.adminKey : owner.apiKey;
      if (ownerGets === undefined) await this.succeed(methodOf(route), path, key, body);
      else strictEqual((await this.call(methodOf(route), path, key, body)).status, ownerGets);
    }
    return probes.map(([route]) => route);
  }

  private async expectEveryRouteIn(probes: [string, Probe][]): Promise<void> {
    const { paths } = JSON.parse(await this.succeed('GET', '/openapi.json')) as OpenApiDocument;
    const documented = Object.entries(paths).flatMap(([path, operations]) =>
      Object.entries(operations).map(([method, { security }]): [string, boolean] => [
        `${method.toUpperCase()} ${path}`,
        security?.length === 0,
      ]),
    );
    deepStrictEqual(
      Object.fromEntries(probes.map(([route, { access }]) => [route, access === 'anyone'])),
      Object.fromEntries(documented),
    );
  }

  private async expectNothingRead(
    route: string,
    { path, body }: Probe,
    key: string | undefined,
    expectedStatus: number,
  ): Promise<void> {
    const { status, text } = await this.call(methodOf(route), path, key, body);
    strictEqual(status, expectedStatus, `${route} as ${path} answered ${status}: ${text}`);
    ok(!this.secrets.some((secret) => text.includes(secret)), `${route} gave away: ${text}`);
    ok(!/trg_\w{28}/.test(text), `${route} showed or made a trigger: ${text}`);
  }

  private async createOwner(): Promise<Owner> {
    const [id, queue, name] = ['owner', 'mail', 'hold-7'];
    const callbackUrl = `${this.options.receiverUrl}/${MARK}`;
    const apiKey = await this.createCaller(id, { allowedUrls: [callbackUrl], allowLoopback: true });
    await this.succeed('PUT', `/v1/queues/${queue}`, apiKey, { ratePerSecond: MARKED_RATE });
    const credential = { urls: [callbackUrl], headers: { 'X-Key': MARK } };
    await this.succeed('PUT', `/v1/credentials/${queue}`, apiKey, credential);
    await this.succeed('PUT', '/v1/notices', apiKey, { callbackUrl });
    const trigger = { callbackUrl, delaySeconds: 3600, payload: MARK, key: name, tags: [name] };
    const triggerId = fieldOf(
      await this.succeed('POST', '/v1/triggers', apiKey, trigger),
      'triggerId',
    );
    const schedule = { callbackUrl, everySeconds: 3600, payload: MARK };
    await this.succeed('PUT', `/v1/schedules/${name}`, apiKey, schedule);
    const spareKeyId = fieldOf(await this.administer('POST', `${id}/keys`), 'keyId');
    const secret = fieldOf(await this.administer('GET', `${id}/signing-secret`), 'signingSecret');
    this.secrets.push(apiKey, spareKeyId, secret);
    return { id, apiKey, spareKeyId, triggerId, name, queue, callbackUrl };
  }

  private async createCaller(id: string, settings: object): Promise<string> {
    await this.administer('PUT', id, settings);
    return fieldOf(await this.administer('POST', `${id}/keys`), 'apiKey');
  }

  private async revokedKeyOf({ id }: Owner): Promise<string> {
    const issued = await this.administer('POST', `${id}/keys`);
    await this.administer('DELETE', `${id}/keys/${fieldOf(issued, 'keyId')}`);
    return fieldOf(issued, 'apiKey');
  }

  private everythingOf({ id, apiKey, triggerId }: Owner): Promise<string[]> {
    return Promise.all([
      this.succeed('GET', '/v1/admin/callers', this.options.adminKey),
      this.administer('GET', `${id}/keys`),
      this.administer('GET', `${id}/signing-secret`),
      this.succeed('GET', '/v1/queues', apiKey),
      this.succeed('GET', '/v1/credentials', apiKey),
      this.succeed('GET', '/v1/notices', apiKey),
      // The last result comes from history, and is left out whenever that is slow to answer.
      this.succeed('GET', '/v1/schedules', apiKey).then((text) =>
        text.replace(/,"lastResult":null,"failuresInARow":0/g, ''),
      ),
      this.succeed('GET', `/v1/triggers/${triggerId}`, apiKey),
    ]);
  }

  private administer(method: string, path: string, body?: unknown): Promise<string> {
    return this.succeed(method, `/v1/admin/callers/${path}`, this.options.adminKey, body);
  }

  private async succeed(
    method: string,
    path: string,
    key?: string,
    body?: unknown,
  ): Promise<string> {
    const { status, text } = await this.call(method, path, key, body);
    ok(status === 200 || status === 201, `${method} ${path} answered ${status}: ${text}`);
    return text;
  }
}

function methodOf(route: string): string {
  return route.slice(0, route.indexOf(' '));
}

function fieldOf(text: string, name: string): string {
  const value = (JSON.parse(text) as Record<string, unknown>)[name];
  ok(typeof value === 'string', `Expected ${name} in the answer, found none`);
  return value;
}
