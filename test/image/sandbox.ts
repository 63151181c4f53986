import { join } from 'node:path';
import { IN_NAMESPACES } from './programs';

export type Mount =
  | { readonly type: 'tmpfs'; readonly target: string }
  | { readonly type: 'bind'; readonly target: string; readonly source: string };

/** A root file system, and how a program is run in it. */
export interface Sandbox {
  readonly root: string;
  /** `UID:GID`. */
  readonly user: string;
  readonly workdir: string;
  readonly env: Readonly<Record<string, string>>;
  readonly mounts?: readonly Mount[];
  readonly isReadOnly?: boolean;
  /** Gets the id that the program has outside the sandbox. */
  readonly pidFile?: string;
}

/** What Docker too takes from the host. */
const FROM_HOST = [
  ...['null', 'zero', 'random', 'urandom'].map((name) => `/dev/${name}`),
  '/etc/hosts',
  '/etc/resolv.conf',
];

/**
 * The command line that runs a command as process 1 of the sandbox. The mounts are made in a
 * namespace of its own, so the host never has them. The network is the host's.
 */
export function startingIn(sandbox: Sandbox, command: readonly string[]): string[] {
  const { root, mounts = [], isReadOnly = false, pidFile } = sandbox;
  const steps = [
    ['mount', '--bind', root, root],
    ['mount', '-t', 'proc', 'proc', join(root, 'proc')],
    ...FROM_HOST.map((path) => ['mount', '--bind', '-o', 'ro', path, join(root, path)]),
    ...mounts.flatMap((mount) => mounting(mount, join(root, mount.target))),
    ...(isReadOnly ? [['mount', '-o', 'remount,bind,ro', root]] : []),
    ['exec', ...entering(sandbox, command)],
  ];
  // The host's /proc is still in view, and has the id that the host uses.
  const savePid = pidFile ? [`read pid rest </proc/self/stat; echo $pid >${quote(pidFile)}`] : [];
  const script = [...savePid, ...steps.map((words) => words.map(quote).join(' '))];
  return [...IN_NAMESPACES, 'sh', '-e', '-c', script.join('\n')];
}

/** The command line that runs a command beside a sandbox's process 1, as `docker exec` does. */
export function joining(pid: number, sandbox: Sandbox, command: readonly string[]): string[] {
  return ['nsenter', '--target', String(pid), '--mount', '--pid', ...entering(sandbox, command)];
}

function mounting(mount: Mount, target: string): string[][] {
  const source =
    mount.type === 'bind'
      ? ['--bind', mount.source]
      : ['-t', 'tmpfs', '-o', 'noexec,nosuid,nodev', 'tmpfs'];
  return [
    ['mkdir', '-p', target],
    ['mount', ...source, target],
  ];
}

function entering({ root, user, workdir, env }: Sandbox, command: readonly string[]): string[] {
  const [uid, gid] = user.split(':');
  if (!uid || !gid) throw new Error(`Expected a user of the form UID:GID, found ${user}`);
  const unprivileged = uid === '0' ? [] : ['--bounding-set=-all', '--no-new-privs'];
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  return [
    ...['chroot', root],
    ...['/usr/bin/setpriv', `--reuid=${uid}`, `--regid=${gid}`, '--clear-groups', ...unprivileged],
    ...['/usr/bin/env', '--ignore-environment', `--chdir=${workdir}`, ...variables],
    ...command,
  ];
}

const quote = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;
