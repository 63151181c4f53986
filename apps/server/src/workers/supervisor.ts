import cluster, { type Worker } from 'node:cluster';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { deferred, messageOf, OperatorError } from '@tocsin/system';
import type { Lifetime } from '../lifetime';
import { newStartId, variablesOf } from './worker-info';

/**
 * Runs a command again in several processes that share its port. Each is a member of the cluster
 * like any other. When one ends they all do, and the restart is left to whatever started them.
 */
export async function supervise(
  count: number,
  { host, ended }: Lifetime,
  onListening: (url: string) => void,
): Promise<void> {
  const sockets = await socketDirectory();
  const startId = newStartId(host.random);
  const workers = Array.from({ length: count }, (_, index) =>
    cluster.fork(variablesOf({ index, count, sockets, startId })),
  );
  const exits = workers.map(exitOf);
  const urls = workers.map((worker) => new Promise<string>((url) => worker.once('message', url)));
  void Promise.all(urls).then(([url = '']) => {
    host.logger.info({ url, workers: count }, 'Started');
    onListening(url);
  });

  await Promise.race([ended, ...exits]);
  for (const worker of workers) worker.process.kill('SIGTERM');
  if ((await Promise.all(exits)).some((code) => code !== 0)) process.exitCode = 1;
  await rm(sockets, { recursive: true, force: true });
}

async function socketDirectory(): Promise<string> {
  try {
    return await mkdtemp(join(tmpdir(), 'tocsin-'));
  } catch (error) {
    throw new OperatorError(
      `Cannot make a directory for the workers' sockets: ${messageOf(error)}. ` +
        `Make ${tmpdir()} writable, or set TMPDIR.`,
    );
  }
}

function exitOf(worker: Worker): Promise<number | null> {
  const exit = deferred<number | null>();
  worker.once('exit', exit.resolve);
  // A message to a worker that has just died. Its exit says the rest.
  worker.on('error', () => undefined);
  return exit.promise;
}
