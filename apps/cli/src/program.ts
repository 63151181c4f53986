import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { archiveCommand } from './commands/archive.command';
import { callersCommand } from './commands/callers.command';
import { clusterCommand } from './commands/cluster.command';
import { deadLettersCommand } from './commands/dead-letters.command';
import { doctorCommand } from './commands/doctor.command';
import { exportCommand } from './commands/export.command';
import { importCommand } from './commands/import.command';
import { keysCommand } from './commands/keys.command';
import { listenCommand } from './commands/listen.command';
import { logCommand } from './commands/log.command';
import { queuesCommand } from './commands/queues.command';
import { devCommand, serveCommand } from './commands/run.command';
import { schedulesCommand } from './commands/schedules.command';
import { schemasCommand } from './commands/schemas.command';
import { topicsCommand } from './commands/topics.command';
import { triggersCommand } from './commands/triggers.command';
import { examples } from './terminal/arguments';
import { EXIT, EXIT_CODE_HELP } from './terminal/exit-codes';

const COMMANDS = [
  ...[devCommand, serveCommand, listenCommand],
  ...[triggersCommand, schedulesCommand, deadLettersCommand, queuesCommand],
  ...[callersCommand, keysCommand, clusterCommand, doctorCommand, logCommand],
  ...[exportCommand, importCommand, archiveCommand, schemasCommand, topicsCommand],
];

const KEYS_HELP = `
Commands that call the service find it at TOCSIN_URL, and use TOCSIN_API_KEY or TOCSIN_ADMIN_KEY.
In the directory where \`tocsin dev\` runs, they need none of these.`;

export function createProgram(): Command {
  const { description, version } = JSON.parse(
    readFileSync(require.resolve('#package.json'), 'utf8'),
  ) as { description: string; version: string };

  const program = new Command('tocsin')
    .description(description)
    .version(version)
    .addHelpText('after', examples('dev', 'listen', 'triggers add http://127.0.0.1:9000 --in 5s'))
    .addHelpText('after', `${KEYS_HELP}\n${EXIT_CODE_HELP}`);
  for (const make of COMMANDS) program.addCommand(make());
  markUsageErrors(program);
  return program;
}

function markUsageErrors(command: Command): void {
  command.exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : EXIT.usage));
  command.commands.forEach(markUsageErrors);
}
