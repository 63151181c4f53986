import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { freePort } from '../../test/kafka';
import { ServerProcess } from '../../test/support/server-process';

const DEBIAN_POSTGRES = '/usr/lib/postgresql';

export interface Server {
  readonly url: string;
  stop(): Promise<void>;
}

function programPath(name: string): string {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES).reverse() : [];
  const found = [
    ...(process.env.PATH ?? '').split(delimiter),
    ...versions.map((version) => join(DEBIAN_POSTGRES, version, 'bin')),
  ].find((directory) => existsSync(join(directory, name)));
  if (found !== undefined) return join(found, name);
  throw new Error(
    `The peers need ${name}. Install Debian's redis-server and postgresql, or conda-forge's.`,
  );
}

export function serverVersions(): Record<string, string> {
  const versionOf = (name: string): string =>
    /\d+\.[\d.]+/.exec(execFileSync(programPath(name), ['--version']).toString())?.[0] ?? '';
  return { redis: versionOf('redis-server'), postgresql: versionOf('postgres') };
}

async function start(directory: string, command: string[], ready: string, url: string) {
  const server = new ServerProcess(command, join(directory, 'log'));
  await server.logged(ready, 'A server');
  const stop = async (): Promise<void> => {
    await server.stop('SIGKILL');
    rmSync(directory, { recursive: true, force: true, maxRetries: 10 });
  };
  return { url, stop };
}

/** It syncs its log once a second, so unlike the others it can lose what it has acknowledged. */
export async function startRedis(): Promise<Server> {
  const [directory, port] = [mkdtempSync(join(tmpdir(), 'tocsin-redis-')), await freePort()];
  const place = ['--bind', '127.0.0.1', '--port', String(port), '--dir', directory];
  const durability = ['--appendonly', 'yes', '--appendfsync', 'everysec', '--save', ''];
  const command = [programPath('redis-server'), ...place, ...durability];
  return start(directory, command, 'Ready to accept', `redis://127.0.0.1:${port}`);
}

export async function startPostgres(): Promise<Server> {
  const [directory, port] = [mkdtempSync(join(tmpdir(), 'tocsin-postgres-')), await freePort()];
  chmodSync(directory, 0o777);
  const data = join(directory, 'data');
  // It refuses to run as root.
  const runner =
    process.getuid?.() === 0 ? ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups'] : [];
  const initdb = [programPath('initdb'), '-D', data, '-U', 'bench', '-A', 'trust', '--no-sync'];
  execFileSync('env', [...runner, ...initdb], { cwd: directory });
  const settings = [
    `port=${port}`,
    'listen_addresses=127.0.0.1',
    'unix_socket_directories=',
    'shared_buffers=1GB',
    'work_mem=64MB',
    'max_wal_size=8GB',
    'jit=off',
  ].flatMap((setting) => ['-c', setting]);
  const command = [...runner, programPath('postgres'), '-D', data, ...settings];
  return start(
    directory,
    command,
    'ready to accept',
    `postgres://bench@127.0.0.1:${port}/postgres`,
  );
}
