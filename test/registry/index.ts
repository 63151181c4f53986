import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort, LOOPBACK } from '../kafka/ports';
import { cachedByMaven } from '../support/maven-cache';
import { QUICK_JVM, ServerProcess } from '../support/server-process';

const VERSION = '2.3.1.Final';

export interface RunningRegistry {
  readonly port: number;
  /** Of its Confluent-compatible API. */
  readonly url: string;
  stop(): Promise<void>;
}

/** Starts Apicurio Registry on loopback, in memory. Confluent's own is not on Maven Central. */
export async function startRegistry(): Promise<RunningRegistry> {
  const home = await cachedByMaven({
    name: `apicurio-registry-${VERSION}`,
    goal: ['unpack', `-Dartifact=io.apicurio:apicurio-registry-app:${VERSION}:tar.gz:all`],
  });
  const port = await freePort();
  const directory = await mkdtemp(join(tmpdir(), 'tocsin-registry-'));
  const server = new ServerProcess(
    [
      ...['java', ...QUICK_JVM, '-XX:-UsePerfData', `-Djava.io.tmpdir=${directory}`],
      ...[`-Dquarkus.http.host=${LOOPBACK}`, `-Dquarkus.http.port=${port}`],
      ...['-jar', join(home, `apicurio-registry-app-${VERSION}-runner.jar`)],
    ],
    join(directory, 'registry.log'),
  );
  const stop = async (): Promise<void> => {
    await server.stop('SIGKILL');
    await rm(directory, { recursive: true, force: true });
  };
  try {
    await server.logged('Listening on', 'The schema registry');
  } catch (error) {
    await stop();
    throw error;
  }
  return { port, url: `http://${LOOPBACK}:${port}/apis/ccompat/v6`, stop };
}
