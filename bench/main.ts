import { mkdirSync, writeFileSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { join } from 'node:path';
import { Argument, Command, Option } from 'commander';
import { startKafka } from '../test/kafka';
import { chartOf } from './comparison/chart';
import { type ContenderName, CONTENDERS } from './comparison/contenders';
import { serverVersions } from './comparison/servers';
import { targetTable } from './comparison/targets';
import { sustained } from './comparison/sustained';
import {
  batch,
  burst,
  lateness,
  register,
  slowBurst,
  warmUp,
  type Work,
  workers,
} from './comparison/works';
import { type Figures, mediansOf, type Results } from './figures';
import { RemoteReceiver } from './remote-receiver';
import { Rig, type Scenario, type Sizes } from './rig';
import { history } from './scenarios/auditing';
import { costs } from './scenarios/costing';
import { badTriggers, replay } from './scenarios/failing';
import { bare, flood, precise, topic } from './scenarios/firing';
import { idle, pending, restore } from './scenarios/holding';
import { LIVES } from './scenarios/living';
import * as neighbours from './scenarios/neighbours';
import { crash, failover, restart } from './scenarios/recovering';
import { schedules } from './scenarios/recurring';
import { isolation, queue } from './scenarios/sharing';

const WORKS = { burst, slowBurst, workers, sustained, lateness, register, batch };
const SHORT = { life: LIVES.Tocsin, bare, topic, precise, idle };
/** Each takes minutes, and so is run once. */
const LONG = { flood, restore, pending, costs };
const ON_REQUEST = {
  schedules,
  history,
  failover,
  crash,
  restart,
  isolation,
  queue,
  ...neighbours,
  badTriggers,
  replay,
};
const SCENARIOS: Record<string, Scenario> = { ...SHORT, ...LONG, ...ON_REQUEST };
const USUAL = Object.keys({ ...WORKS, ...SHORT, ...LONG });
const QUICK = ['burst', 'batch', 'bare', 'topic'];

const FULL_SIZES: Sizes = {
  warmUp: 10_000,
  burst: 100_000,
  batch: 1_000_000,
  steadySeconds: 10,
  sustainedSeconds: 60,
  pending: 10_000_000,
  schedules: 500_000,
  history: 2_000_000,
  failover: 1_000_000,
};
const QUICK_SIZES: Sizes = {
  warmUp: 3000,
  burst: 15_000,
  batch: 40_000,
  steadySeconds: 4,
  sustainedSeconds: 10,
  pending: 200_000,
  schedules: 30_000,
  history: 100_000,
  failover: 20_000,
};

interface Options {
  readonly quick?: true;
  readonly runs?: number;
  readonly only: ContenderName[];
  readonly kafka?: string;
  readonly out: string;
  readonly profile?: string;
}

function asScenario(work: Work, who: ContenderName): Scenario {
  return async (rig, sizes) => {
    const contender = await CONTENDERS[who](rig);
    try {
      await warmUp(contender, rig, sizes);
      return await work(contender, rig, sizes);
    } finally {
      await contender.stop();
    }
  };
}

/** Who does the work of this name, and how. */
function turnsAt(name: string, only: readonly ContenderName[]): [string, Scenario][] {
  const work = (WORKS as Partial<Record<string, Work>>)[name];
  if (work) return only.map((who) => [who, asScenario(work, who)]);
  if (name === 'life') return Object.entries(LIVES).slice(0, only.length > 1 ? undefined : 1);
  return [[name === 'bare' ? 'a bare loop' : 'Tocsin', SCENARIOS[name] ?? bare]];
}

/** Within each run the contenders take turns, so that a drift of the machine falls on them all. */
function stepsOf(names: readonly string[], { quick, runs, only }: Options) {
  return names.flatMap((name) => {
    const turns = turnsAt(name, only).map(([who, scenario]) => ({ name, who, scenario }));
    const count = runs ?? (!quick && (name in WORKS || name in SHORT) ? 3 : 1);
    return Array.from({ length: count }, () => turns).flat();
  });
}

async function bench(named: readonly string[], options: Options): Promise<void> {
  const { quick, only, out, profile } = options;
  const names = named.length > 0 ? named : quick ? QUICK : USUAL;
  const sizes = quick ? QUICK_SIZES : FULL_SIZES;
  const hasPeers = names.some((name) => name in WORKS) && only.some((who) => who !== 'Tocsin');
  const machine = {
    cpu: `${cpus().length} × ${cpus()[0]?.model ?? 'CPU'}`,
    memoryGiB: Math.round(totalmem() / 2 ** 30),
    node: process.version,
    ...(hasPeers && serverVersions()),
  };
  console.log(`${JSON.stringify(machine)}\nStarting Kafka…`);
  const kafka = options.kafka === undefined ? await startKafka({ tuned: true }) : undefined;
  const brokers = kafka?.brokers ?? options.kafka?.split(',') ?? [];
  const receiver = await RemoteReceiver.start();
  const profiling = profile === undefined ? [] : ['--cpu-prof', `--cpu-prof-dir=${profile}`];
  const runOnce = async (scenario: Scenario, flags = profiling): Promise<Figures> => {
    const rig = new Rig(brokers, receiver, flags);
    return scenario(rig, sizes).finally(() => rig.close());
  };

  const results: Results = {};
  mkdirSync(out, { recursive: true });
  try {
    // A broker that has just started spends a core on compiling itself, which one in service does not.
    if (kafka && !quick) await runOnce(asScenario(WORKS.lateness, 'Tocsin'), []);
    const steps = stepsOf(names, options);
    for (const [index, { name, who, scenario }] of steps.entries()) {
      process.stdout.write(`[${index + 1}/${steps.length}] ${name}, ${who}: `);
      const runs = [...(results[name]?.[who]?.runs ?? []), await runOnce(scenario)];
      (results[name] ??= {})[who] = { median: mediansOf(runs), runs };
      console.log(JSON.stringify(runs.at(-1)));
      writeFileSync(
        join(out, 'results.json'),
        JSON.stringify({ machine, sizes, results }, null, 2),
      );
    }
  } finally {
    receiver.close();
    await kafka?.stop();
  }
  writeFileSync(join(out, 'chart.svg'), chartOf(results));
  console.log(`\n${targetTable(results)}\n\nWrote results.json and chart.svg in ${out}`);
}

const contenders = Object.keys(CONTENDERS);
new Command('npm run bench --')
  .description(
    'Measures Tocsin on a real Kafka broker, beside its peers. Run nothing else meanwhile.',
  )
  .addArgument(new Argument('[names...]').choices(Object.keys({ ...WORKS, ...SCENARIOS })))
  .option('--quick', 'small sizes and one run, for a first impression')
  .option('--runs <count>', 'runs of each', (text) => Math.max(1, parseInt(text, 10) || 1))
  .addOption(new Option('--only <contenders...>').choices(contenders).default(contenders))
  .option('--kafka <brokers>', 'use brokers that are running, and leave its topics on them')
  .option('--out <directory>', 'for the results and the chart', 'bench-results')
  .option('--profile <directory>', 'write CPU profiles there')
  .action(bench)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(error);
    process.exitCode = 1;
  });
