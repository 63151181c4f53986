import { randomBytes } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Pool } from 'undici';
import { eventually } from '../cluster/eventually';
import { freePort, selfSignedCertificate } from '../kafka';
import { ServerProcess } from '../support/server-process';
import { NAMESPACE } from './helm';
import type { KubernetesObject } from './objects';
import { API_SERVER, ETCD } from './programs';

const CLUSTER_WIDE = ['Namespace', 'CustomResourceDefinition'];

/** A real Kubernetes API server and its etcd, on loopback. It has no controllers and no nodes. */
export class ApiServer {
  private readonly token = randomBytes(16).toString('hex');
  private readonly servers: ServerProcess[] = [];
  private readonly pool: Pool;

  private constructor(
    private readonly directory: string,
    private readonly url: URL,
    private readonly tls: { cert: string; key: string },
  ) {
    this.pool = new Pool(url, { connect: { ca: tls.cert } });
  }

  static async start(): Promise<ApiServer> {
    const server = new ApiServer(
      await mkdtemp(join(tmpdir(), 'tocsin-kubernetes-')),
      new URL(`https://127.0.0.1:${await freePort()}`),
      await selfSignedCertificate(),
    );
    await server.launch().catch(async (error: unknown) => {
      await server.stop();
      throw error;
    });
    return server;
  }

  get kubeconfig(): string {
    return join(this.directory, 'kubeconfig');
  }

  /** Rejects with the server's reason, also for a field that it does not know. */
  create(object: KubernetesObject, { dryRun = false } = {}): Promise<void> {
    const { apiVersion, kind } = object;
    const group = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
    const scope = CLUSTER_WIDE.includes(kind) ? '' : `/namespaces/${NAMESPACE}`;
    const query = `fieldValidation=Strict${dryRun ? '&dryRun=All' : ''}`;
    return this.call(`${group}${scope}/${kind.toLowerCase()}s?${query}`, object);
  }

  async stop(): Promise<void> {
    await Promise.all([this.pool.destroy(), ...this.servers.map((each) => each.stop('SIGKILL'))]);
    await rm(this.directory, { recursive: true, force: true });
  }

  private async call(path: string, object?: object): Promise<void> {
    const { statusCode, body } = await this.pool.request({
      method: object ? 'POST' : 'GET',
      path,
      headers: { authorization: `Bearer ${this.token}`, 'content-type': 'application/json' },
      body: object && JSON.stringify(object),
    });
    const text = await body.text();
    if (statusCode >= 300) throw new Error(`${path} answered ${statusCode}: ${text}`);
  }

  private async launch(): Promise<void> {
    const { directory, tls, token, url } = this;
    const write = async (name: string, text: string): Promise<string> => {
      await writeFile(join(directory, name), text, { mode: 0o600 });
      return join(directory, name);
    };
    const [cert, key] = [await write('cert.pem', tls.cert), await write('key.pem', tls.key)];
    const tokens = await write('tokens.csv', `${token},admin,admin,system:masters\n`);
    const kubeconfig = {
      'current-context': 'test',
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      clusters: [{ name: 'test', cluster: { server: url.origin, 'certificate-authority': cert } }],
      users: [{ name: 'test', user: { token } }],
    };
    await write('kubeconfig', JSON.stringify(kubeconfig));

    const etcd = `http://127.0.0.1:${await freePort()}`;
    const peer = `http://127.0.0.1:${await freePort()}`;
    await this.run('etcd', 'ready to serve client requests', [
      ...[ETCD, `--data-dir=${join(directory, 'etcd')}`, '--unsafe-no-fsync'],
      ...[`--listen-client-urls=${etcd}`, `--advertise-client-urls=${etcd}`],
      ...[`--listen-peer-urls=${peer}`, `--initial-advertise-peer-urls=${peer}`],
      `--initial-cluster=default=${peer}`,
    ]);
    await this.run('kube-apiserver', 'Serving securely', [
      ...[API_SERVER, `--etcd-servers=${etcd}`, `--secure-port=${url.port}`],
      // It takes a loopback address only if it need not publish itself as a Service's endpoint.
      ...['--bind-address=127.0.0.1', '--advertise-address=127.0.0.1'],
      ...['--endpoint-reconciler-type=none', '--service-cluster-ip-range=10.96.0.0/24'],
      ...[`--tls-cert-file=${cert}`, `--tls-private-key-file=${key}`],
      ...[`--token-auth-file=${tokens}`, '--authorization-mode=RBAC'],
      ...[`--service-account-key-file=${key}`, `--service-account-signing-key-file=${key}`],
      `--service-account-issuer=${url.origin}`,
    ]);
    await eventually(() => this.call('/readyz'));
  }

  private run(name: string, ready: string, command: readonly string[]): Promise<void> {
    const server = new ServerProcess(command, join(this.directory, `${name}.log`));
    this.servers.push(server);
    return server.logged(ready, name);
  }
}
