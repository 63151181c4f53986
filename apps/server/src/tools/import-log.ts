import { CallerImporter, Progress, Resealer, Source, submitRows } from '@tocsin/backup';
import type { Config } from '@tocsin/config';
import { OLDEST_FORMAT } from '@tocsin/formats';
import { type CallerRow, type CredentialRow, formatNeededBy } from '@tocsin/formats/export';
import { sealerFor } from '../context';
import { openLog, watchLog } from './log-access';
import { type LogTool, runLogTool } from './log-tool';

/** Checks a whole export, from a file or with `-` from standard input, and then loads it. */
export async function importLog(
  config: Config,
  file: string,
  isOnlyCallers = false,
): Promise<void> {
  let aftermath = 'Nothing was imported.';

  const importFile = async ({ context, signal, closeAtEnd }: LogTool): Promise<void> => {
    const source = await Source.open(file);
    closeAtEnd(source);
    const resealer = new Resealer(sealerFor(config));
    const checked = new Progress(context, 'Checking');
    const callers: CallerRow[] = [];
    const credentials: CredentialRow[] = [];
    let format = OLDEST_FORMAT;
    for await (const row of source.rows(resealer)) {
      if (row.type === 'Caller') callers.push(row);
      if (row.type === 'Credential') credentials.push(row);
      const needed = formatNeededBy(row);
      if (needed > format) format = needed;
      checked.add(1);
    }

    aftermath = 'Nothing was imported. It is safe to run the import again.';
    await openLog(context, config, signal);
    const callerImporter = new CallerImporter(context, resealer);
    closeAtEnd(callerImporter);
    await Promise.race([
      callerImporter.prepare(format, signal),
      watchLog(context, () => 0, signal),
    ]);

    aftermath = 'Some rows may have been imported. It is safe to run the import again.';
    await callerImporter.submit(callers, signal);
    await callerImporter.submitCredentials(credentials, signal);
    const others = isOnlyCallers ? 0 : await submitRows(context, source.rows(resealer), signal);
    const rows = callers.length + credentials.length + others;
    context.logger.info({ rows, partitions: context.topics.partitionCount }, 'Imported');
  };
  await runLogTool(config, importFile, () => aftermath);
}
