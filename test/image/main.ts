import { mkdir, mkdtemp, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ROLES } from '@tocsin/config';
import { messageOf } from '@tocsin/system';
import { ComposeProject, type ComposeService, succeeds } from '../compose/compose-project';
import { freePort, startKafka, testBrokers, uniquePrefix } from '../kafka';
import { cachePath } from '../support/maven-cache';
import { Receiver } from '../support/receiver';
import { copyContext } from './build-context';
import { CHECKS, type RunningImage, WORKERS } from './checks';
import { Container } from './container';
import { parseDockerfile } from './dockerfile';
import { type Image, ImageBuilder } from './image-builder';
import { packageSources } from './package-sources';
import { HOST_PATH, IN_NAMESPACES, killPrograms } from './programs';

const CHECKOUT = join(__dirname, '../..');
const LOG_LINES_SHOWN = 15;

const cleanUps: (() => Promise<void>)[] = [];

function checkMachine(): void {
  if (process.getuid?.() !== 0 || !succeeds([...IN_NAMESPACES, 'true'])) {
    throw new Error('The image check must run on Linux, as a root that may make namespaces.');
  }
  if (!succeeds(['env', `PATH=${HOST_PATH}`, 'debootstrap', '--version'])) {
    throw new Error('The image check needs debootstrap: `apt-get install debootstrap`.');
  }
}

async function buildImage(folder: string): Promise<Image> {
  const steps = parseDockerfile(await readFile(join(CHECKOUT, 'docker/Dockerfile'), 'utf8'));
  const context = join(folder, 'context');
  await copyContext(CHECKOUT, context);
  console.log('Carrying out docker/Dockerfile');
  return new ImageBuilder(folder, context, await packageSources()).build(steps);
}

async function brokers(): Promise<readonly string[]> {
  if (process.env.TOCSIN_TEST_KAFKA) return testBrokers();
  const kafka = await startKafka();
  cleanUps.push(() => kafka.stop());
  return kafka.brokers;
}

/** The compose file's first service of each role, on loopback and fitted to a single broker. */
async function startRoles(
  image: Image,
  services: readonly ComposeService[],
  folder: string,
): Promise<RunningImage> {
  const receiver = await Receiver.start();
  cleanUps.push(() => receiver.close());
  const shared = {
    AWS_EC2_METADATA_DISABLED: 'true',
    TOCSIN_KAFKA: (await brokers()).join(','),
    TOCSIN_TOPIC_PREFIX: uniquePrefix(),
    TOCSIN_REPLICATION_FACTOR: '1',
    TOCSIN_PARTITIONS: '4',
    TOCSIN_SCHEMA_REGISTRY: '',
    TOCSIN_HOST: '127.0.0.1',
    TOCSIN_WORKERS: String(WORKERS),
  };
  const containers: Container[] = [];
  let apiUrl = '';
  for (const role of ROLES) {
    const service = services.find(({ environment }) => environment.TOCSIN_ROLES === role);
    if (!service) throw new Error(`Expected the compose file to have a service for ${role}`);
    const port = String(await freePort());
    const url = `http://127.0.0.1:${port}`;
    const own = { TOCSIN_HTTP_PORT: port, TOCSIN_ADVERTISE_URL: url };
    const environment = { ...service.environment, ...shared, ...own };
    containers.push(await Container.start(image, { ...service, environment }, folder));
    if (role === 'api') apiUrl = url;
  }
  const processor = containers[ROLES.indexOf('processor')];
  if (!processor) throw new Error('Expected a processor');
  return { containers, processor, apiUrl, receiver };
}

async function runChecks(): Promise<boolean> {
  checkMachine();
  const { tocsins } = await (await ComposeProject.prepare()).services();
  // Not in /tmp, which is often too small for four roots, or forbids running programs.
  await mkdir(cachePath(), { recursive: true });
  const folder = await mkdtemp(cachePath('image-run-'));
  cleanUps.push(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }));
  const running = await startRoles(await buildImage(folder), tocsins, folder);

  for (const [name, check] of Object.entries(CHECKS)) {
    try {
      await check(running);
      console.log(`ok      ${name}`);
    } catch (error) {
      console.log(`FAILED  ${name}\n${messageOf(error)}`);
      for (const { name, output } of running.containers) {
        console.log(`\n${name}:\n${output.split('\n').slice(-LOG_LINES_SHOWN).join('\n')}`);
      }
      return false;
    }
  }
  return true;
}

function complain(error: unknown): false {
  console.error(messageOf(error));
  return false;
}

async function finish(passed: boolean): Promise<never> {
  await killPrograms();
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp().catch(complain);
  process.exit(passed ? 0 : 1);
}

// npm passes on a Ctrl-C that the terminal has sent too, and the second must not cut this short.
let finishing: Promise<never> | undefined;
const finishOnce = (passed: boolean): void => void (finishing ??= finish(passed));
for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => finishOnce(false));

void runChecks().catch(complain).then(finishOnce);
