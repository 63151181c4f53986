import { addSettings, loadConfig } from '@tocsin/config';
import { Topics } from '@tocsin/runtime';
import { OperatorError, systemRandom } from '@tocsin/system';
import { Command } from 'commander';
import { loadTools } from '../native-modules';
import { planFor } from '../plan/plan';
import { planScript } from '../plan/plan-script';
import { EXIT } from '../terminal/exit-codes';
import { logToolConfig } from './log-tool-config';

const DEFAULT_BROKER = 'localhost:9092';
const DEFAULT_REPLICATION_FACTOR = 3;
const DEFAULT_USER = 'tocsin';

export function topicsCommand(): Command {
  return new Command('topics')
    .description("Plan Tocsin's topics and ACLs, or repair the topics")
    .addCommand(planCommand())
    .addCommand(repairCommand());
}

function repairCommand(): Command {
  const command = new Command('repair')
    .description(
      'Say what a deleted or damaged topic has lost, and let the cluster go on without it',
    )
    .option('--accept-loss', 'carry out the repair; without this, nothing is changed');
  return addSettings(command, 'tool').action(async ({ acceptLoss }: { acceptLoss?: true }) => {
    const { repairTopics } = await loadTools();
    const { findings, isDone } = await repairTopics(logToolConfig(command), acceptLoss ?? false);
    const isWaiting = findings.length > 0 && !isDone;
    const outcome = isDone ? 'Repaired.' : 'Nothing needs repair.';
    const last = isWaiting
      ? 'Nothing was changed. To go on, run this again with --accept-loss.'
      : outcome;
    process.stdout.write(`${[...findings, last].join('\n')}\n`);
    if (isWaiting) process.exitCode = EXIT.failed;
  });
}

function planCommand(): Command {
  const command = new Command('plan')
    .description('Print the topics, groups and ACLs that Tocsin needs. It contacts no broker.')
    .option('--json', 'print JSON, not a shell script')
    .option('--principal <name>', `whom the ACLs allow (default: the SASL user, or User:tocsin)`);
  return addSettings(command, 'tool').action(() => {
    const { json, principal, ...flags } = command.opts<{ json?: true; principal?: string }>();
    if (principal !== undefined && !/^\w+:./.test(principal)) {
      const found = JSON.stringify(principal);
      throw new OperatorError(`Expected a --principal such as User:tocsin, found ${found}.`);
    }
    // A plan is for Kafka even where Tocsin still runs embedded, and Kafka's settings are read only
    // when a broker is named.
    const named = process.env.TOCSIN_KAFKA ?? '';
    const environment = { ...process.env, TOCSIN_KAFKA: named === '' ? DEFAULT_BROKER : named };
    const config = loadConfig('tool', { ...flags, embedded: false }, environment, systemRandom);

    const sasl = config.kafka?.sasl;
    const plan = planFor(
      new Topics(config.topicPrefix, config.partitions),
      config.kafka?.replicationFactor ?? DEFAULT_REPLICATION_FACTOR,
      principal ?? `User:${sasl && 'username' in sasl ? sasl.username : DEFAULT_USER}`,
    );
    const brokers = config.kafka?.brokers ?? [DEFAULT_BROKER];
    process.stdout.write(json ? `${JSON.stringify(plan, null, 2)}\n` : planScript(plan, brokers));
  });
}
