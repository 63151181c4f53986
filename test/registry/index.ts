import { join } from 'node:path';
import { freePort, LOOPBACK } from '../kafka/ports';
import { cachedByMaven } from '../support/maven-cache';
import { QUICK_JVM, startServer } from '../support/server-process';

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
  const { stop } = await startServer('The schema registry', 'Listening on', (directory) => [
    ...['java', ...QUICK_JVM, '-XX:-UsePerfData', `-Djava.io.tmpdir=${directory}`],
    ...[`-Dquarkus.http.host=${LOOPBACK}`, `-Dquarkus.http.port=${port}`],
    ...['-jar', join(home, `apicurio-registry-app-${VERSION}-runner.jar`)],
  ]);
  return { port, url: `http://${LOOPBACK}:${port}/apis/ccompat/v6`, stop };
}
