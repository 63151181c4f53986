import { thisRelease } from '@tocsin/system';
import { Command } from 'commander';
import { explainingNativeModules } from './native-modules';
import { examples } from './terminal/arguments';
import { EXIT, EXIT_CODE_HELP } from './terminal/exit-codes';

/** Loading them all takes a second, which a script that runs one in a loop should not pay. */
const COMMANDS: Readonly<Record<string, () => Promise<Command>>> = {
  dev: async () => (await import('./commands/run.command.js')).devCommand(),
  serve: async () => (await import('./commands/run.command.js')).serveCommand(),
  listen: async () => (await import('./commands/listen.command.js')).listenCommand(),
  triggers: async () => (await import('./commands/triggers.command.js')).triggersCommand(),
  schedules: async () => (await import('./commands/schedules.command.js')).schedulesCommand(),
  'dead-letters': async () =>
    (await import('./commands/dead-letters.command.js')).deadLettersCommand(),
  queues: async () => (await import('./commands/queues.command.js')).queuesCommand(),
  destinations: async () =>
    (await import('./commands/destinations.command.js')).destinationsCommand(),
  notices: async () => (await import('./commands/notices.command.js')).noticesCommand(),
  apply: async () => (await import('./commands/apply.command.js')).applyCommand(),
  work: async () => (await import('./commands/work.command.js')).workCommand(),
  credentials: async () => (await import('./commands/credentials.command.js')).credentialsCommand(),
  callers: async () => (await import('./commands/callers.command.js')).callersCommand(),
  keys: async () => (await import('./commands/keys.command.js')).keysCommand(),
  cluster: async () => (await import('./commands/cluster.command.js')).clusterCommand(),
  doctor: async () => (await import('./commands/doctor.command.js')).doctorCommand(),
  log: async () => (await import('./commands/log.command.js')).logCommand(),
  export: async () => (await import('./commands/export.command.js')).exportCommand(),
  import: async () => (await import('./commands/import.command.js')).importCommand(),
  archive: async () => (await import('./commands/archive.command.js')).archiveCommand(),
  schemas: async () => (await import('./commands/schemas.command.js')).schemasCommand(),
  topics: async () => (await import('./commands/topics.command.js')).topicsCommand(),
};

const KEYS_HELP = `
Commands that call the service find it at TOCSIN_URL, and use TOCSIN_API_KEY or TOCSIN_ADMIN_KEY.
In the directory where \`tocsin dev\` runs, they need none of these.`;

/** With the named command alone, or with all if there is no such one. */
export async function createProgram(name: string | undefined): Promise<Command> {
  const { description, version } = thisRelease();

  const program = new Command('tocsin')
    .description(description)
    .version(version)
    .addHelpText('after', examples('dev', 'listen', 'triggers add http://127.0.0.1:9000 --in 5s'))
    .addHelpText('after', `${KEYS_HELP}\n${EXIT_CODE_HELP}`);
  const isKnown = name !== undefined && Object.hasOwn(COMMANDS, name);
  for (const [each, load] of Object.entries(COMMANDS)) {
    if (each === name || !isKnown) program.addCommand(await explainingNativeModules(load));
  }
  markUsageErrors(program);
  return program;
}

function markUsageErrors(command: Command): void {
  command.exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : EXIT.usage));
  command.commands.forEach(markUsageErrors);
}
