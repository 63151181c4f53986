import { addSettings } from '@tocsin/config';
import { Command } from 'commander';
import { CallerImporter } from '../backup/caller-importer';
import type { CallerRow } from '../backup/caller-row.schema';
import { submitRows } from '../backup/importer';
import { openLog, watchLog } from '../backup/log-access';
import { Progress } from '../backup/progress';
import { Resealer } from '../backup/resealer';
import { Source } from '../backup/source';
import { sealerFor } from '../context';
import { type LogTool, logToolConfig, runLogTool } from './log-tool';

export function importCommand(): Command {
  const command = new Command('import')
    .summary('Load an export into a log with any partition count')
    .description(
      'Check a whole export, then load it with its ids. A trigger or caller that the log already ' +
        'has stays as it is. On Kafka it runs beside the service; with --embedded, stop the ' +
        'service first.',
    )
    .argument('<file>', 'an export, plain or gzipped; - is standard input');
  return addSettings(command, 'tool').action(async (file: string) => {
    const config = logToolConfig(command);
    let aftermath = 'Nothing was imported.';

    const importFile = async ({ context, signal, closeAtEnd }: LogTool): Promise<void> => {
      const source = await Source.open(file);
      closeAtEnd(source);
      const resealer = new Resealer(sealerFor(config));
      const checked = new Progress(context, 'Checking');
      const callers: CallerRow[] = [];
      for await (const row of source.rows(resealer)) {
        if (row.type === 'Caller') callers.push(row);
        checked.add(1);
      }

      aftermath = 'Nothing was imported. It is safe to run the import again.';
      await openLog(context, context.topics.specs);
      const callerImporter = new CallerImporter(context, resealer);
      closeAtEnd(callerImporter);
      await Promise.race([callerImporter.prepare(signal), watchLog(context, () => 0, signal)]);

      aftermath = 'Some rows may have been imported. It is safe to run the import again.';
      await callerImporter.submit(callers, signal);
      const rows = callers.length + (await submitRows(context, source.rows(resealer), signal));
      context.logger.info({ rows, partitions: context.topics.partitionCount }, 'Imported');
    };
    await runLogTool(config, importFile, () => aftermath);
  });
}
