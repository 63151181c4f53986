import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';

const START_LIMIT_MS = 120_000;
const START_POLL_MS = 50;
const LOG_LINES_SHOWN = 30;

export const QUICK_JVM = ['-Xms64m', '-Xmx512m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1'];

/**
 * Becomes the command, and leaves behind a shell that kills it if descriptor 3 closes without a
 * line. The system closes it when this process dies, even of SIGKILL, which no exit handler sees.
 */
const DIE_WITH_PARENT = '(read -r _ <&3 || kill -9 $$) & exec "$@" 3<&-';

/** A server that writes to a log file, and never outlives the process that started it. */
export class ServerProcess {
  private readonly exited: Promise<void>;
  private child: ChildProcess | undefined;

  constructor(
    command: readonly string[],
    private readonly logFile: string,
  ) {
    const log = openSync(logFile, 'w');
    // Detached, so that Ctrl-C reaches only the launcher, which then stops it in good order.
    const child = spawn('sh', ['-c', DIE_WITH_PARENT, 'sh', ...command], {
      stdio: ['ignore', log, log, 'pipe'],
      detached: true,
    });
    closeSync(log);
    const lifeline = child.stdio[3] as Writable;
    lifeline.on('error', () => undefined);
    this.child = child;
    this.exited = new Promise((resolve) => {
      child.once('exit', () => {
        this.child = undefined;
        lifeline.end('\n');
        resolve();
      });
    });
  }

  /** Undefined once it has exited. */
  get pid(): number | undefined {
    return this.child?.pid;
  }

  async logged(ready: string | RegExp, name: string): Promise<void> {
    const deadline = performance.now() + START_LIMIT_MS;
    while (true) {
      const log = await readFile(this.logFile, 'utf8');
      if (log.search(ready) >= 0) return;
      if (!this.child || performance.now() > deadline) {
        const tail = log.split('\n').slice(-LOG_LINES_SHOWN).join('\n');
        throw new Error(`${name} did not start. Its log ends:\n${tail}`);
      }
      await delay(START_POLL_MS);
    }
  }

  stop(signal: 'SIGTERM' | 'SIGKILL'): Promise<void> {
    this.child?.kill(signal);
    return this.exited;
  }
}

export interface RunningServer {
  readonly log: () => Promise<string>;
  readonly stop: () => Promise<void>;
}

/** Starts a server with a scratch directory of its own, and waits for its log to say that it is ready. */
export async function startServer(
  name: string,
  ready: string,
  commandIn: (directory: string) => string[] | Promise<string[]>,
): Promise<RunningServer> {
  const directory = await mkdtemp(join(tmpdir(), 'tocsin-server-'));
  const logFile = join(directory, 'log');
  const server = new ServerProcess(await commandIn(directory), logFile);
  const stop = async (): Promise<void> => {
    await server.stop('SIGKILL');
    await rm(directory, { recursive: true, force: true });
  };
  await server.logged(ready, name).catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  return { log: () => readFile(logFile, 'utf8'), stop };
}
