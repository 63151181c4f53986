import assert from 'node:assert/strict';
import { mkdirSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import { eventually } from '../cluster/eventually';
import { ServerProcess } from '../support/server-process';
import { TOCSIN_BIN } from '../support/tocsin-process';
import type { Container, Probe, Variable, Workload } from './objects';

/** What a cluster would give the pod. */
export interface Placement {
  readonly name: string;
  readonly address: string;
  /** Holds a directory for each volume, and the log. */
  readonly directory: string;
  /** By `NAME/KEY`. */
  readonly secrets: Readonly<Record<string, string>>;
}

/** Does a kubelet's part for one pod, with a local process in place of its container. */
export class LocalPod {
  private readonly container: Container;
  private process: ServerProcess | undefined;

  constructor(
    readonly workload: Workload,
    private readonly placement: Placement,
  ) {
    [this.container] = workload.spec.template.spec.containers;
  }

  get url(): string {
    return this.urlOf('http');
  }

  get log(): string {
    return readFileSync(this.logFile, 'utf8');
  }

  /** Resolves once it has passed all three probes. */
  async start(): Promise<void> {
    const { args, env, startupProbe, readinessProbe, livenessProbe } = this.container;
    const variables = [
      `PATH=${process.env.PATH ?? ''}`,
      `TMPDIR=${this.onVolume('/tmp')}`,
      'AWS_EC2_METADATA_DISABLED=true',
      ...env.map((variable) => `${variable.name}=${this.onVolume(this.resolve(variable))}`),
    ];
    this.process = new ServerProcess(
      ['env', '-i', ...variables, TOCSIN_BIN, ...args],
      this.logFile,
    );
    await this.process.logged('"Started"', this.placement.name);
    await this.probe(startupProbe);
    await eventually(() => this.probe(readinessProbe));
    await this.probe(livenessProbe);
  }

  async stop(signal: 'SIGTERM' | 'SIGKILL'): Promise<void> {
    await this.process?.stop(signal);
  }

  private get logFile(): string {
    return join(this.placement.directory, 'log');
  }

  private urlOf(portName: string): string {
    const { address } = this.placement;
    const port = this.container.ports.find(({ name }) => name === portName);
    assert(port, `Expected a port named ${portName}`);
    return `http://${isIPv6(address) ? `[${address}]` : address}:${port.containerPort}`;
  }

  private async probe({ httpGet: { port, path }, timeoutSeconds }: Probe): Promise<void> {
    const signal = AbortSignal.timeout(timeoutSeconds * 1000);
    const response = await fetch(this.urlOf(port) + path, { signal });
    const text = await response.text();
    assert(response.ok, `${this.placement.name} failed ${path}: ${text}`);
  }

  private resolve({ name, value, valueFrom: { fieldRef, secretKeyRef } = {} }: Variable): string {
    const { placement } = this;
    const fields: Record<string, string> = {
      'status.podIP': placement.address,
      'spec.nodeName': `node-of-${placement.name}`,
      "metadata.labels['topology.kubernetes.io/zone']": `zone-of-${placement.name}`,
    };
    const found =
      value ??
      (fieldRef && fields[fieldRef.fieldPath]) ??
      (secretKeyRef && placement.secrets[`${secretKeyRef.name}/${secretKeyRef.key}`]);
    assert(found !== undefined, `Expected a value for ${name}`);
    return found;
  }

  /** Turns a volume's path in the container into its directory here. Other text stays as it is. */
  private onVolume(text: string): string {
    const mount = this.container.volumeMounts.find(({ mountPath }) => mountPath === text);
    if (!mount) return text;
    const directory = join(this.placement.directory, mount.name);
    mkdirSync(directory, { recursive: true });
    return directory;
  }
}
