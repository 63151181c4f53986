import { addSettings } from '@tocsin/config';
import { Command } from 'commander';
import { submitRows } from '../backup/importer';
import { openLog } from '../backup/log-access';
import { Progress } from '../backup/progress';
import { Source } from '../backup/source';
import { type LogTool, logToolConfig, runLogTool } from './log-tool';

export function importCommand(): Command {
  const command = new Command('import')
    .summary('Load an export into a log with any partition count')
    .description(
      'Check a whole export, then load it with its ids. A trigger that the log already has stays ' +
        'as it is. On Kafka it runs beside the service; with --embedded, stop the service first.',
    )
    .argument('<file>', 'an export, plain or gzipped; - is standard input');
  return addSettings(command, 'tool').action(async (file: string) => {
    let aftermath = 'Nothing was imported.';

    const importFile = async ({ context, signal, closeAtEnd }: LogTool): Promise<void> => {
      const source = await Source.open(file);
      closeAtEnd(source);
      const checked = new Progress(context, 'Checking');
      for (const rows = source.rows(); !(await rows.next()).done;) checked.add(1);

      aftermath = 'Nothing was imported. It is safe to run the import again.';
      await openLog(context, context.topics.specs);
      aftermath = 'Some rows may have been imported. It is safe to run the import again.';
      const rows = await submitRows(context, source.rows(), signal);
      context.logger.info({ rows, partitions: context.topics.partitionCount }, 'Imported');
    };
    await runLogTool(logToolConfig(command), importFile, () => aftermath);
  });
}
