import { addSettings } from '@tocsin/config';
import { Command } from 'commander';
import { loadTools } from '../native-modules';
import { logToolConfig } from './log-tool-config';

export function exportCommand(): Command {
  const command = new Command('export')
    .summary('Write every trigger and caller to a file, for a backup or a move')
    .description(
      'Write every trigger and caller as NDJSON, read from the log alone. On Kafka it runs beside the ' +
        'service; with --embedded, stop the service first.',
    )
    .argument('[file]', 'where to write, gzipped if it ends in .gz; - is standard output', '-')
    .option(
      '--from-data-dirs <paths...>',
      "where the journal is lost: read the stopped processors' data directories",
    );
  return addSettings(command, 'tool').action(
    async (file: string, { fromDataDirs }: { fromDataDirs?: string[] }) =>
      (await loadTools()).exportLog(logToolConfig(command), file, fromDataDirs),
  );
}
