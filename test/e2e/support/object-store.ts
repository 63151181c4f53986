import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import aws4 from 'aws4';
import { freePort } from '../../kafka';
import { ServerProcess } from '../../support/server-process';
import { until } from './until';

const CREDENTIALS = { accessKeyId: 'test-access-key', secretAccessKey: 'test-secret-key' };
const BUCKET = 'history';

/** SeaweedFS on loopback, with one bucket that only a signed request can use. */
export class ObjectStore {
  private constructor(
    private readonly server: ServerProcess,
    private readonly directory: string,
    private readonly host: string,
  ) {}

  static async start(): Promise<ObjectStore> {
    const directory = await mkdtemp(join(tmpdir(), 'tocsin-s3-'));
    const { accessKeyId: accessKey, secretAccessKey: secretKey } = CREDENTIALS;
    const actions = ['Admin', 'Read', 'List', 'Write'];
    const identities = [{ name: 'tocsin', credentials: [{ accessKey, secretKey }], actions }];
    await writeFile(join(directory, 's3.json'), JSON.stringify({ identities }));
    const port = await freePort();
    const flags = [`-dir=${directory}`, '-ip=127.0.0.1', '-ip.bind=127.0.0.1', `-s3.port=${port}`];
    for (const name of ['master', 'volume', 'filer'])
      flags.push(`-${name}.port=${await freePort()}`);
    for (const name of ['master', 'volume', 'filer', 's3']) {
      flags.push(`-${name}.port.grpc=${await freePort()}`);
    }
    flags.push('-s3', `-s3.config=${join(directory, 's3.json')}`, '-master.volumeSizeLimitMB=16');
    flags.push('-s3.port.iceberg=0', '-master.telemetry=false');
    const server = new ServerProcess(['weed', 'server', ...flags], join(directory, 'log'));
    const store = new ObjectStore(server, directory, `127.0.0.1:${port}`);
    await until(
      () => store.call('PUT', '').then(({ ok }) => ok, String),
      (isMade) => isMade === true,
    );
    return store;
  }

  get settings(): Record<string, string> {
    return {
      TOCSIN_ARCHIVE: `s3://${BUCKET}/events`,
      TOCSIN_ARCHIVE_ENDPOINT: `http://${this.host}`,
      TOCSIN_ARCHIVE_ACCESS_KEY_ID: CREDENTIALS.accessKeyId,
      TOCSIN_ARCHIVE_SECRET_ACCESS_KEY: CREDENTIALS.secretAccessKey,
    };
  }

  /** Copies every Parquet file of the bucket into a directory. */
  async download(directory: string): Promise<void> {
    const listing = await (await this.call('GET', '?list-type=2')).text();
    for (const [key] of listing.matchAll(/(?<=<Key>)[^<]+\.parquet/g)) {
      const response = await this.call('GET', `/${key.replaceAll('=', '%3D')}`);
      const name = join(directory, key.replaceAll('/', '_'));
      await writeFile(name, Buffer.from(await response.arrayBuffer()));
    }
  }

  async stop(): Promise<void> {
    await this.server.stop('SIGKILL');
    await rm(this.directory, { recursive: true, force: true });
  }

  private call(method: string, rest: string): Promise<Response> {
    const { host } = this;
    const path = `/${BUCKET}${rest}`;
    const signed = aws4.sign(
      { service: 's3', region: 'us-east-1', method, host, path },
      CREDENTIALS,
    );
    const headers = signed.headers as Record<string, string>;
    return fetch(`http://${host}${path}`, { method, headers });
  }
}
