import { ApiError } from '@tocsin/client';
import type { Command } from 'commander';
import { linesOf, summaryOf, withoutSecrets } from '../apply/diff';
import { ManifestFile } from '../apply/manifest-file';
import { readText } from '../load/read-text';
import { RemoteCommand } from '../remote/remote-command';
import { encodingOption, examples } from '../terminal/arguments';
import { EXIT } from '../terminal/exit-codes';

interface ApplyOptions {
  readonly file: string;
  readonly encoding?: string;
  readonly dryRun?: true;
  readonly prune?: true;
}

export function applyCommand(): Command {
  return new RemoteCommand(
    'apply',
    'Make callers, queues, credentials, notices and schedules match a file',
    'either',
  )
    .requiredOption('-f, --file <file>', 'YAML or JSON; - is standard input')
    .option('--dry-run', 'show the changes, and make none')
    .option('--prune', "also remove what has the file's owner label and is no longer in it")
    .addOption(encodingOption())
    .addHelpText(
      'after',
      examples('apply -f tocsin.yaml --dry-run', 'apply -f tocsin.yaml --prune'),
    )
    .does<ApplyOptions>(async ({ tocsin, output, options }) => {
      const file = new ManifestFile(options.file, await readText(options.file, options.encoding));
      const answer = await tocsin.apply(file.request(options)).catch((error: unknown) => {
        const field = error instanceof ApiError ? error.problem.field : undefined;
        if (field === undefined || field === 'Authorization') throw error;
        throw file.errorIn(field, (error as ApiError).problem.detail);
      });
      const applied = withoutSecrets(answer, file.secrets);
      for (const change of applied.changes) {
        if (!output.isJson) for (const line of linesOf(change)) output.line({}, line);
        for (const warning of change.warnings ?? [])
          output.warn(warning, ` for ${change.name ?? change.kind}`);
      }
      output.line(applied, summaryOf(applied));
      if (applied.changes.some(({ action }) => action === 'keep')) process.exitCode = EXIT.conflict;
    });
}
