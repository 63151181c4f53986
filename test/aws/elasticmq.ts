import { freePort, LOOPBACK } from '../kafka/ports';
import { classPathOf } from '../support/maven-cache';
import { QUICK_JVM, type RunningServer, startServer } from '../support/server-process';

const VERSION = '1.7.1';

/** Starts ElasticMQ, a server with the API and the limits of SQS, on loopback. */
export async function startElasticMq(): Promise<RunningServer & { url: string }> {
  const classPath = await classPathOf(`elasticmq-${VERSION}`, [
    ['org.elasticmq', 'elasticmq-server_2.13', VERSION],
  ]);
  const port = await freePort();
  const settings = {
    'rest-sqs.bind-hostname': LOOPBACK,
    'rest-sqs.bind-port': port,
    'rest-sqs.sqs-limits': 'strict',
    'rest-stats.enabled': false,
    'node-address.host': LOOPBACK,
    'node-address.port': port,
  };
  const server = await startServer('ElasticMQ', 'started in', () => [
    ...['java', ...QUICK_JVM, '-XX:-UsePerfData'],
    ...Object.entries(settings).map(([name, value]) => `-D${name}=${String(value)}`),
    ...['-cp', classPath, 'org.elasticmq.server.Main'],
  ]);
  return { ...server, url: `http://${LOOPBACK}:${port}` };
}
