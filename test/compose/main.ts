import { parseArgs } from 'node:util';
import { messageOf } from '@tocsin/system';
import { ClusterView } from '../cluster/cluster-view';
import type { Deployment } from '../cluster/deployment';
import { LocalDeployment } from '../cluster/local-deployment';
import { SCENARIOS } from '../cluster/scenarios';
import { startKafka } from '../kafka';
import { startRegistry } from '../registry';
import { Receiver } from '../support/receiver';
import { TEST_SECRETS } from '../support/tocsin-process';
import { ComposeDeployment } from './compose-deployment';
import { ComposeProject, succeeds } from './compose-project';

const NO_ENGINE =
  'No Docker engine answers (`docker info` fails). Start one, or run the same suite on local ' +
  'processes with `npm run test:compose -- --local`.';

const cleanUps: (() => Promise<void>)[] = [];

async function inContainers(receiver: Receiver): Promise<Deployment> {
  if (!succeeds(['docker', 'info'])) throw new Error(NO_ENGINE);
  const deployment = await ComposeDeployment.prepare(await ComposeProject.prepare());
  cleanUps.push(() => deployment.dispose());
  console.log('Building the image and starting the containers');
  await deployment.bringUp(receiver);
  return deployment;
}

/** The compose file's Tocsin services, commands and variables. Only the addresses differ. */
async function inProcesses(receiver: Receiver): Promise<Deployment> {
  const { brokers, tocsins } = await (await ComposeProject.prepare()).services();
  console.log(
    `Starting ${brokers.length} brokers, a registry and ${tocsins.length} Tocsin processes`,
  );
  const kafka = await startKafka({ brokers: brokers.length });
  cleanUps.push(() => kafka.stop());
  const registry = await startRegistry();
  cleanUps.push(() => registry.stop());

  // Empty counts as unset, so a service has only the secrets that the file gives it.
  const noSecrets = Object.fromEntries(Object.keys(TEST_SECRETS).map((name) => [name, '']));
  const addresses = {
    TOCSIN_KAFKA: kafka.brokers.join(','),
    TOCSIN_SCHEMA_REGISTRY: registry.url,
    TOCSIN_ADVERTISE_URL: '',
  };
  const blueprints = tocsins.map(({ name, command, environment }) => ({
    name,
    args: command ?? [],
    env: { ...noSecrets, ...environment, ...addresses },
  }));
  const deployment = await LocalDeployment.start(blueprints, receiver.url);
  cleanUps.push(() => deployment.dispose());
  return deployment;
}

async function runSuite(): Promise<boolean> {
  const { values } = parseArgs({ options: { local: { type: 'boolean', default: false } } });
  const receiver = await Receiver.start();
  cleanUps.push(() => receiver.close());
  const deployment = await (values.local ? inProcesses(receiver) : inContainers(receiver));
  const cluster = await ClusterView.open(deployment, receiver);
  cleanUps.push(() => cluster.close());

  const scenarios = Object.entries(SCENARIOS);
  let failed = 0;
  for (const [name, scenario] of scenarios) {
    try {
      await scenario(cluster, await cluster.restore());
      console.log(`ok      ${name}`);
    } catch (error) {
      failed++;
      console.log(`FAILED  ${name}\n`, error, `\n${await deployment.logs()}`);
    }
  }
  console.log(`${scenarios.length - failed} passed, ${failed} failed`);
  return failed === 0;
}

function complain(error: unknown): false {
  console.error(messageOf(error));
  return false;
}

async function finish(passed: boolean): Promise<never> {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp().catch(complain);
  process.exit(passed ? 0 : 1);
}

// npm passes on a Ctrl-C that the terminal has sent too, and the second must not cut this short.
let finishing: Promise<never> | undefined;
const finishOnce = (passed: boolean): void => void (finishing ??= finish(passed));
for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => finishOnce(false));

void runSuite().catch(complain).then(finishOnce);
