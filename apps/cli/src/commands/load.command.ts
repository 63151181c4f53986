import { type Command, Option } from 'commander';
import type { ReadOptions } from '../load/row';
import { RemoteCommand } from '../remote/remote-command';
import { encodingOption, examples, repeated } from '../terminal/arguments';
import { EXIT } from '../terminal/exit-codes';
import { jsonOf } from '../terminal/output';
import { withProgressBar } from '../terminal/progress-bar';
import { timezoneOption } from '../terminal/times';

interface LoadOptions extends ReadOptions {
  readonly dryRun?: true;
  readonly runId?: string;
  readonly encoding?: string;
}

export function loadCommand(): Command {
  return new RemoteCommand('load', 'Register the triggers in a CSV or JSON file, each only once')
    .argument('<file>', "its columns or fields are the API's; - is standard input")
    .option('--dry-run', 'check the rows and show the first ones, and call no service')
    .addOption(timezoneOption())
    .addOption(
      new Option('--date-order <order>', 'of a date like 1/2/2027').choices(['dmy', 'mdy']),
    )
    .option('--ignore-column <name>', 'leave this CSV column out; may be repeated', repeated)
    .option('--null <word>', 'read it as an empty cell, such as NULL; may be repeated', repeated)
    .option('--keep-nulls', 'read NULL and \\N as text')
    .addOption(encodingOption())
    .option('--run-id <name>', 'a new one registers the same rows again')
    .addHelpText(
      'after',
      examples('triggers load reminders.csv --timezone Europe/Paris --dry-run') +
        '\n\nA CSV file:\n  callbackUrl,fireAt,key,payload.userId\n' +
        '  https://app.example/remind,2027-01-01 09:00,trial-7,7',
    )
    .does<LoadOptions>(async ({ tocsin, output, options }, file) => {
      const { dryRun, runId = '', encoding } = options;
      const { Loader, readText, rowsIn } = await import('../load/index.js');
      const { rows, count } = rowsIn(await readText(file, encoding), options);
      const loader = new Loader(dryRun ? undefined : tocsin.triggers, runId);
      try {
        await withProgressBar('rows', count, (reach) => loader.load(rows, reach));
      } finally {
        const { faults, counts } = loader;
        const firstRows = dryRun && loader.firstRows;
        for (const { line, trigger } of output.isJson ? [] : (firstRows ?? [])) {
          output.line({}, `Read line ${line} as ${jsonOf(trigger)}`);
        }
        for (const fault of faults) output.line(fault, `Line ${fault.line}: ${fault.error}`);
        for (const { rows, firstLine, ...warning } of loader.warnings.values()) {
          const others = rows > 1 ? ` and ${rows - 1} more` : '';
          output.warn(warning, ` for line ${firstLine}${others}`);
        }
        const good = dryRun
          ? `${counts.valid} valid`
          : `${counts.created} created, ${counts.existing} already there`;
        const undecided = counts.undecided > 0 ? `, ${counts.undecided} not confirmed yet` : '';
        output.line(
          { ...counts, bad: faults.length, firstRows },
          `${good}${undecided}, ${faults.length} bad`,
        );
      }
      if (loader.counts.undecided > 0) process.exitCode = EXIT.tryAgain;
      if (loader.faults.length > 0) process.exitCode = EXIT.failed;
    });
}
