import { addSettings } from '@tocsin/config';
import { Command } from 'commander';
import { loadTools } from '../native-modules';
import { logToolConfig } from './log-tool-config';

export function importCommand(): Command {
  const command = new Command('import')
    .summary('Load an export into a log with any partition count')
    .description(
      'Check a whole export, then load it with its ids. A trigger or caller that the log already ' +
        'has stays as it is. On Kafka it runs beside the service; with --embedded, stop the ' +
        'service first.',
    )
    .argument('<file>', 'an export, plain or gzipped; - is standard input')
    .option('--only-callers', 'leave out the triggers and schedules');
  return addSettings(command, 'tool').action(
    async (file: string, { onlyCallers }: { onlyCallers?: true }) =>
      (await loadTools()).importLog(logToolConfig(command), file, onlyCallers),
  );
}
