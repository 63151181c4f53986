import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { Argument, Command } from 'commander';
import { startKafka } from '../test/kafka';
import { TOCSIN_BIN } from '../test/support/tocsin-process';
import { type Figures, mediansOf } from './figures';
import { RemoteReceiver } from './remote-receiver';
import { Rig, type Scenario, type Sizes } from './rig';
import { history } from './scenarios/auditing';
import { burst, lateness } from './scenarios/firing';
import { failover, restart } from './scenarios/recovering';
import { schedules } from './scenarios/recurring';
import { isolation, queue } from './scenarios/sharing';
import { batch, register } from './scenarios/registering';

const SCENARIOS = {
  register,
  batch,
  burst,
  lateness,
  failover,
  restart,
  isolation,
  queue,
  schedules,
  history,
};
type Name = keyof typeof SCENARIOS;
const USUAL: Name[] = ['register', 'batch', 'burst', 'lateness'];

interface Options extends Sizes {
  readonly runs: number;
  readonly profile?: string;
}

const countOf = (text: string): number => Math.max(1, parseInt(text, 10) || 1);

/** What the `tocsin` command gives to Node. A script that is started through `node` loses them. */
function shebangFlags(): string[] {
  const [shebang = ''] = readFileSync(TOCSIN_BIN, 'utf8').split('\n', 1);
  return shebang.match(/(?<= )--\S+/g) ?? [];
}

async function bench(names: readonly Name[], { runs, profile, ...sizes }: Options): Promise<void> {
  console.log(
    `${cpus().length} × ${cpus()[0]?.model ?? 'CPU'}, Node ${process.version}. Starting Kafka…`,
  );
  const kafka = await startKafka({ tuned: true });
  const receiver = await RemoteReceiver.start();
  const profiling = profile === undefined ? [] : ['--cpu-prof', `--cpu-prof-dir=${profile}`];
  const nodeFlags = [...shebangFlags(), ...profiling];
  const runOnce = async (scenario: Scenario): Promise<Figures> => {
    const rig = new Rig(kafka.brokers, receiver, nodeFlags);
    return scenario(rig, sizes).finally(() => rig.close());
  };

  try {
    // A broker that has just started spends a core on compiling itself, which one in service does not.
    console.log(`Warming the broker up: ${JSON.stringify(await runOnce(lateness))}\n`);
    for (const name of names) {
      const results: Figures[] = [];
      while (results.length < runs) {
        results.push(await runOnce(SCENARIOS[name]));
        console.log(`${name}, run ${results.length} of ${runs}: ${JSON.stringify(results.at(-1))}`);
      }
      if (runs > 1) console.log(`${name}, median: ${JSON.stringify(mediansOf(results))}\n`);
    }
  } finally {
    receiver.close();
    await kafka.stop();
  }
}

new Command('npm run bench --')
  .description('Measures Tocsin on a real Kafka broker. Run nothing beside it.')
  .addArgument(new Argument('[scenarios...]').choices(Object.keys(SCENARIOS)).default(USUAL))
  .option('--runs <count>', 'runs of each scenario', countOf, 3)
  .option('--schedules <count>', 'schedules in the scenario of that name', countOf, 500_000)
  .option('--history <count>', 'triggers in the scenario of that name', countOf, 2_000_000)
  .option('--profile <directory>', "write Tocsin's CPU profiles there")
  .action(bench)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(error);
    process.exitCode = 1;
  });
