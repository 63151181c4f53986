import type { Dialect } from '@tocsin/client';
import { previewCron, recurrenceOfCron } from '@tocsin/contracts';
import { CRON_DIALECTS } from '@tocsin/domain';
import { Command, Option } from 'commander';
import { examples, number } from '../terminal/arguments';
import { Output } from '../terminal/output';
import { instantIfGiven, type TimeOptions, timezoneOption } from '../terminal/times';

interface PreviewOptions extends TimeOptions {
  readonly dialect?: Dialect;
  readonly after?: string;
  readonly count: number;
  readonly json?: true;
}

export const dialectOption = (): Option =>
  new Option('--dialect <system>', 'whose rules the expression is read by').choices(CRON_DIALECTS);

export function previewCommand(): Command {
  const command = new Command('preview')
    .description('Show when a cron expression would run. It needs no service.')
    .argument('<cron>', 'in quotes')
    .addOption(dialectOption())
    .addOption(timezoneOption('the IANA zone whose clocks it follows').default('UTC'))
    .option('--after <time>', 'instead of now')
    .option('--count <count>', 'how many runs', number, 5)
    .option('--json', 'print JSON, one value on each line')
    .addHelpText(
      'after',
      examples(
        'schedules preview "30 2 * * *" --timezone America/New_York',
        'schedules preview "cron(0/5 * * * ? *)" --dialect aws',
      ),
    );
  return command.action(async (cron: string) => {
    const options = command.opts<PreviewOptions>();
    const { dialect, count } = options;
    // The default must not contradict a zone that the expression names.
    const timezone =
      command.getOptionValueSource('timezone') === 'default' ? undefined : options.timezone;
    const { recurrence } = recurrenceOfCron({ cron, dialect, timezone });
    const timeZone = recurrence.type === 'Cron' ? recurrence.timezone : options.timezone;
    const after = instantIfGiven(options.after, { ...options, timezone: timeZone });
    const question = JSON.stringify({ cron, dialect, timezone, count, after });
    const { runs, warnings = [] } = await previewCron(Buffer.from(question), Date.now());

    const local = new Intl.DateTimeFormat('en-GB', {
      timeZone,
      dateStyle: 'full',
      timeStyle: 'long',
    });
    const output = new Output(options.json ?? false);
    await output.table(
      runs.map((at) => ({ at })),
      { UTC: ({ at }) => at, LOCAL: ({ at }) => local.format(new Date(at)) },
    );
    for (const warning of warnings) output.warn(warning);
  });
}
