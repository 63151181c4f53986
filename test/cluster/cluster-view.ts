import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import type { Cluster } from '@tocsin/contracts';
import { ApiClient } from '../support/api-client';
import type { Receiver } from '../support/receiver';
import { TEST_SECRETS } from '../support/tocsin-process';
import type { Deployment, Role, Service } from './deployment';
import { eventually } from './eventually';

export type Ownership = Cluster['partitions'];

export function ownedBy({ address }: Service, ownership: Ownership): Ownership {
  return ownership.filter(({ owner }) => owner === address);
}

/** A deployment as its callers and its operator see it: through HTTP alone. */
export class ClusterView {
  private constructor(
    readonly deployment: Deployment,
    readonly receiver: Receiver,
    readonly apis: readonly [ApiClient, ApiClient],
    private readonly admin: ApiClient,
  ) {}

  static async open(deployment: Deployment, receiver: Receiver): Promise<ClusterView> {
    const [one, other] = twoWith('api', deployment);
    const url = await deployment.urlOf(one.name);
    const apis = [new ApiClient(url), new ApiClient(await deployment.urlOf(other.name))] as const;
    const admin = new ApiClient(url, TEST_SECRETS.TOCSIN_ADMIN_KEY);
    return new ClusterView(deployment, receiver, apis, admin);
  }

  get processors(): Service[] {
    return this.deployment.services.filter(({ roles }) => roles.includes('processor'));
  }

  /** Starts whatever an earlier test left down, and waits for the partitions to come to rest. */
  async restore(): Promise<Ownership> {
    this.receiver.respond = (_, response) => response.end();
    await Promise.all(this.deployment.services.map(({ name }) => this.deployment.start(name)));
    return this.settledOn(this.processors);
  }

  /** Waits until these processors share the partitions evenly, and each has a warm standby. */
  settledOn(processors: readonly Service[]): Promise<Ownership> {
    return eventually(async () => {
      const { status, json } = await this.admin.call('GET', '/v1/admin/cluster');
      assert.equal(status, 200);
      const { partitions } = json as Cluster;
      const shares = processors.map((processor) => ownedBy(processor, partitions).length);
      const seen = JSON.stringify(partitions);
      assert.equal(sum(shares), partitions.length, `Expected an owner for each of ${seen}`);
      assert.ok(Math.max(...shares) - Math.min(...shares) <= 1, `Expected even shares of ${seen}`);

      const standbys = await Promise.all(processors.map((one) => this.standbysOn(one)));
      const expected = processors.length > 1 ? partitions.length : 0;
      assert.equal(sum(standbys), expected, 'Expected one warm standby for each partition');
      return partitions;
    });
  }

  /** For how many partitions the processor is a warm standby. */
  private async standbysOn({ name }: Service): Promise<number> {
    const metrics = await (await fetch(`${await this.deployment.urlOf(name)}/metrics`)).text();
    const gauge = (which: string): number =>
      Number(new RegExp(`^tocsin_partitions_${which} (\\d+)`, 'm').exec(metrics)?.[1]);
    return gauge('warm') - gauge('serving');
  }

  trigger(fields: object = {}): object {
    return { callbackUrl: `${this.deployment.receiverUrl}/hook`, delaySeconds: 0, ...fields };
  }

  /** Each has a key of its own, which spreads them over the partitions. Returns their ids. */
  async register(count: number, fields: object = {}): Promise<string[]> {
    const { status, json, text } = await this.apis[0].registerBatch(
      Array.from({ length: count }, () =>
        this.trigger({ ...fields, idempotencyKey: randomUUID() }),
      ),
    );
    assert.equal(status, 200, text);
    return (json.results as { triggerId?: string }[]).map(
      ({ triggerId }) => triggerId ?? assert.fail(text),
    );
  }

  /** Once a trigger is `delivered` nothing sends it again, so its arrivals can then be counted. */
  async awaitStatus(triggerIds: readonly string[], status: string): Promise<void> {
    for (const triggerId of triggerIds) {
      await eventually(async () => {
        const { json, text } = await this.apis[1].get(triggerId);
        assert.equal(json.status, status, `Expected ${triggerId} to be ${status}: ${text}`);
      });
    }
  }

  /** The attempt numbers with which the trigger has arrived. */
  attemptsOf(triggerId: string): string[] {
    return this.receiver
      .arrivalsOf(triggerId)
      .map(({ headers }) => String(headers['x-trigger-attempt']));
  }

  async close(): Promise<void> {
    await Promise.all([...this.apis, this.admin].map((client) => client.close()));
  }
}

/** The services with a role, of which there are at least two. */
export function twoWith(role: Role, { services }: Deployment): [Service, Service, ...Service[]] {
  const [one, other, ...rest] = services.filter(({ roles }) => roles.includes(role));
  assert.ok(one && other, `Expected two services with the ${role} role`);
  return [one, other, ...rest];
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
