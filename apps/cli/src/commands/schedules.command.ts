import type {
  CatchUp,
  Dialect,
  Overlap,
  Recurrence,
  Schedule,
  ScheduleChange,
  ScheduleFilter,
  ScheduleState,
} from '@tocsin/client';
import { Command, Option } from 'commander';
import { limitOf, type ListOptions, RemoteCommand } from '../remote/remote-command';
import { runOf, type RunOptions, withRunOptions } from '../remote/run-options';
import { TARGET_HELP, targetOf } from '../remote/targets';
import { duration, examples, number } from '../terminal/arguments';
import { UsageError } from '../terminal/exit-codes';
import type { Columns } from '../terminal/output';
import { instantIfGiven, instantOf, type TimeOptions, timezoneOption } from '../terminal/times';
import { convertCommand } from './convert.command';
import { dialectOption, previewCommand } from './preview.command';

const COLUMNS: Columns<Schedule> = {
  NAME: ({ name }) => name,
  STATUS: ({ status }) => status,
  WHEN: ({ cron, dialect, timezone, everySeconds }) =>
    cron === null
      ? `every ${everySeconds ?? ''}s`
      : `${cron} (${[dialect ?? [], timezone].flat().join(', ')})`,
  'NEXT RUN': ({ nextRunAt }) => nextRunAt,
  RUNS: ({ runs }) => runs,
  'LAST RESULT': ({ lastResult, failuresInARow = 0 }) =>
    failuresInARow > 1 ? `${failuresInARow} failures in a row` : lastResult?.status,
  TARGET: targetOf,
};

const describe = ({ name, status, nextRunAt }: ScheduleState): string =>
  `${name} is ${status}${nextRunAt === null ? '' : `, and next runs at ${nextRunAt}`}`;

export function schedulesCommand(): Command {
  const group = new Command('schedules').description('Manage and preview recurring schedules');
  for (const command of [
    put(),
    change(),
    previewCommand(),
    convertCommand(),
    ...others(),
    backfill(),
  ])
    group.addCommand(command);
  return group;
}

interface PutOptions extends RunOptions, TimeOptions {
  readonly cron?: string;
  readonly dialect?: Dialect;
  readonly every?: number;
  readonly start?: string;
  readonly end?: string;
  readonly maxRuns?: number;
  readonly overlap?: Overlap;
  readonly catchUp?: CatchUp;
  readonly regions?: string[];
}

function withScheduleOptions(command: RemoteCommand): RemoteCommand {
  return withRunOptions(
    command
      .addOption(new Option('--cron <expression>', 'such as "0 7 * * MON-FRI"').conflicts('every'))
      .addOption(dialectOption().conflicts('every'))
      .option('--every <duration>', 'a fixed interval, such as 5m', duration)
      .addOption(timezoneOption('the IANA zone of --cron (default: UTC), --start and --end'))
      .option('--start <time>', 'no run before this')
      .option('--end <time>', 'no run after this')
      .option('--max-runs <count>', 'finish after this many', number)
      .option('--overlap <policy>', 'allow (default), skip or queue')
      .option(
        '--regions <list>',
        'make it global: the primary, then its standbys, with commas between',
        (list) => list.split(',').map((name) => name.trim()),
      )
      .option('--catch-up <policy>', 'latest (default), all or skip'),
  );
}

function boundsOf(options: PutOptions) {
  const { maxRuns, overlap, catchUp, regions, start, end } = options;
  const [startAt, endAt] = [start, end].map((time) => instantIfGiven(time, options));
  return { startAt, endAt, maxRuns, overlap, catchUp, regions };
}

function put(): Command {
  const command = new RemoteCommand('put <name>', 'Create or replace a schedule').argument(
    '<target>',
    TARGET_HELP,
  );
  return withScheduleOptions(command)
    .addHelpText(
      'after',
      examples(
        'schedules put digest https://app.example/digest --cron "0 7 * * MON-FRI" --timezone Europe/Paris',
      ),
    )
    .does<PutOptions>(async ({ tocsin, output, options }, name, target) => {
      const schedule = await tocsin.schedules.put(name, {
        ...(await runOf(target, options)),
        ...recurrenceOf(options),
        ...boundsOf(options),
      });
      output.line(schedule, describe(schedule));
    });
}

function change(): Command {
  const command = new RemoteCommand(
    'change <name> [target]',
    'Change what the flags give, and keep the rest',
  );
  return withScheduleOptions(command)
    .addHelpText(
      'after',
      examples(
        'schedules change digest --cron "0 8 * * MON-FRI"',
        'schedules change digest https://app.example/v2/digest',
      ),
    )
    .does<PutOptions>(async ({ tocsin, output, options }, name, target?: string) => {
      const { cron, dialect, every: everySeconds, start, end } = options;
      // Beside --start or --end alone, the zone is that of those times.
      const timezone =
        cron === undefined && (start ?? end) !== undefined ? undefined : options.timezone;
      const { callbackUrl, retry, ...run } = await runOf(target ?? '', options);
      const schedule = await tocsin.schedules.update(name, {
        ...run,
        ...boundsOf(options),
        ...{ cron, dialect, timezone, everySeconds },
        callbackUrl: target === undefined ? undefined : callbackUrl,
        retry: options.attempts === undefined ? undefined : retry,
      } as ScheduleChange);
      output.line(schedule, describe(schedule));
    });
}

function recurrenceOf({ cron, dialect, timezone, every }: PutOptions): Recurrence {
  if (cron !== undefined) return { cron, dialect, timezone };
  if (every !== undefined) return { everySeconds: every };
  throw new UsageError('Say when, with --cron "0 7 * * *" or with --every 5m.');
}

function others(): Command[] {
  const switching = (verb: 'pause' | 'resume', description: string): Command =>
    new RemoteCommand(`${verb} <name>`, description).does(async ({ tocsin, output }, name) => {
      const state = await tocsin.schedules[verb](name);
      output.line(state, describe(state));
    });
  return [
    new RemoteCommand('list', 'List schedules by name')
      .option('--prefix <text>', 'whose name starts with this')
      .option('--tag <tag>', 'with this tag')
      .option('--status <status>', 'active, paused or finished')
      .option('--url-prefix <url>', 'whose URL lies within this one')
      .listing()
      .does<ListOptions & ScheduleFilter>(({ tocsin, output, options }) => {
        const { prefix, tag, status, urlPrefix } = options;
        return output.table(
          tocsin.schedules.list({ prefix, tag, status, urlPrefix }),
          COLUMNS,
          limitOf(options),
        );
      }),
    new RemoteCommand('get <name>', 'Show a schedule and its next runs').does(
      async ({ tocsin, output }, name) => output.record(await tocsin.schedules.get(name)),
    ),
    switching('pause', 'Stop its runs until it is resumed'),
    switching('resume', 'Go on from its next slot'),
    new RemoteCommand('run <name>', 'Make one more run, now').does(
      async ({ tocsin, output }, name) => {
        const run = await tocsin.schedules.run(name);
        output.line(run, `${run.triggerId} fires at ${run.fireAt}`);
      },
    ),
    new RemoteCommand('delete <name>', 'Delete it, and cancel its waiting runs').does(
      async ({ tocsin, output }, name) => {
        const deleted = await tocsin.schedules.delete(name);
        output.line(deleted, `${name} is deleted; runs cancelled: ${deleted.cancelled}`);
      },
    ),
  ];
}

function backfill(): Command {
  return new RemoteCommand('backfill <name>', 'Make a run for each slot between two past times')
    .requiredOption('--from <time>', 'the first slot is at or after this')
    .requiredOption('--to <time>', 'the last slot is at or before this')
    .addOption(timezoneOption())
    .does<{ from: string; to: string } & TimeOptions>(async ({ tocsin, output, options }, name) => {
      const range = { from: instantOf(options.from, options), to: instantOf(options.to, options) };
      const result = await tocsin.schedules.backfill(name, range);
      output.line(result, `Runs registered: ${result.runs}`);
    });
}
