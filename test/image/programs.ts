import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';

/** `debootstrap` and `chroot` are in a directory that not every PATH has. */
export const HOST_PATH = `${process.env.PATH ?? ''}:/usr/sbin:/sbin`;

/** Gives a program mounts and processes of its own, which all end with it. */
export const IN_NAMESPACES = ['unshare', '--mount', '--pid', '--fork', '--kill-child'] as const;

const running = new Map<ChildProcess, Promise<unknown>>();

export interface Program {
  /** What it has printed so far, on both streams. */
  readonly output: () => string;
  /** Null if a signal ended it. */
  readonly exited: Promise<number | null>;
}

export function start([name = '', ...args]: readonly string[], env = process.env): Program {
  const child = spawn(name, args, { env: { ...env, PATH: HOST_PATH }, stdio: 'pipe' });
  child.stdin.end();
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => (output += text));
  }
  const exited = once(child, 'close')
    .then(() => child.exitCode)
    .finally(() => running.delete(child));
  running.set(child, exited);
  return { output: () => output, exited };
}

/** Rejects with the program's output unless it exits with 0. */
export async function complete(
  command: readonly string[],
  what = command.join(' '),
  env = process.env,
): Promise<void> {
  const program = start(command, env);
  const code = await program.exited;
  if (code !== 0) throw new Error(`${what} exited with ${code}:\n${program.output()}`);
}

export async function killPrograms(): Promise<void> {
  for (const child of running.keys()) child.kill('SIGKILL');
  await Promise.allSettled(running.values());
}
