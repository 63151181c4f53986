import { addSettings, type Config } from '@tocsin/config';
import { RocksStore } from '@tocsin/store';
import { Command } from 'commander';
import { writeTo } from '../backup/destination';
import { Exporter } from '../backup/exporter';
import { openExistingLog, watchLog } from '../backup/log-access';
import { scratchDirectory } from '../backup/scratch';
import { processorSettingsOf } from '../processor-settings';
import { type LogTool, logToolConfig, runLogTool, withoutCreating } from './log-tool';

/** An export claims no partition, so no one is ever told where to reach it. */
const NO_ADDRESS = '';

export function exportCommand(): Command {
  const command = new Command('export')
    .summary('Write every trigger and caller to a file, for a backup or a move')
    .description(
      'Write every trigger and caller as NDJSON, read from the log alone. On Kafka it runs beside the ' +
        'service; with --embedded, stop the service first.',
    )
    .argument('[file]', 'where to write, gzipped if it ends in .gz; - is standard output', '-');
  return addSettings(command, 'tool').action(async (file: string) => {
    const config = withoutCreating(logToolConfig(command));
    await runLogTool(
      config,
      (tool) => exportTo(file, config, tool),
      () => 'No complete export was written.',
    );
  });
}

async function exportTo(file: string, config: Config, tool: LogTool): Promise<void> {
  const { context, signal, closeAtEnd } = tool;
  await openExistingLog(context, config);
  const keyValueStore = await RocksStore.open(await scratchDirectory(), context.logger);
  closeAtEnd(keyValueStore);

  const settings = processorSettingsOf(config, NO_ADDRESS);
  const exporter = new Exporter({ ...context, keyValueStore, settings });
  await Promise.race([
    writeTo(file, exporter.text(signal), context.random),
    watchLog(context, () => exporter.partition, signal),
  ]);
  context.logger.info({ rows: exporter.progress.rows }, 'Exported');
}
