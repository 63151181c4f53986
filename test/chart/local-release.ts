import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import assert from 'node:assert/strict';
import { freePort } from '../kafka';
import { render, type Values } from './helm';
import { LocalPod } from './local-pod';
import { valueOf, workloadsOf } from './objects';

/** The pods listen on every interface, as rendered, so their keys must not be known ones. */
const newSecret = (): string => randomBytes(32).toString('base64');

/** Every pod that the chart asks for, on one address. */
export class LocalRelease {
  readonly pods: LocalPod[] = [];
  readonly secrets = {
    'tocsin/admin-key': newSecret(),
    'tocsin/api-key': newSecret(),
    'tocsin/cluster-secret': newSecret(),
    'tocsin/previous-secrets': newSecret(),
    'tocsin/region-secret': newSecret(),
    'tocsin/signing-secret': newSecret(),
  };
  private directory: string | undefined;

  async start(address: string, values: readonly Values[]): Promise<void> {
    const root = (this.directory = await mkdtemp(join(tmpdir(), 'tocsin-')));
    for (const [index, { metadata, spec }] of workloadsOf(await render(...values)).entries()) {
      for (let ordinal = 0; ordinal < spec.replicas; ordinal++) {
        // They share the address, so each is rendered with a port of its own.
        const workload = workloadsOf(await render(...values, { port: await freePort() }))[index];
        assert(workload);
        const name = `${metadata.name}-${ordinal}`;
        const directory = join(root, String(this.pods.length));
        this.pods.push(new LocalPod(workload, { name, address, directory, secrets: this.secrets }));
      }
    }
    await Promise.all(this.pods.map((pod) => pod.start()));
  }

  podsWith(role: string): LocalPod[] {
    return this.pods.filter(({ workload }) => valueOf(workload, 'TOCSIN_ROLES')?.includes(role));
  }

  async dispose(): Promise<void> {
    await Promise.all(this.pods.map((pod) => pod.stop('SIGKILL')));
    if (this.directory) await rm(this.directory, { recursive: true, force: true, maxRetries: 5 });
  }
}
