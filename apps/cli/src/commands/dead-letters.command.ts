import type { DeadLetterFilter, DeadLetterGroup, Trigger } from '@tocsin/client';
import { Command } from 'commander';
import { sharedFilterOf, type SharedFilterOptions, withSharedFilter } from '../remote/filters';
import { limitOf, type ListOptions, type Remote, RemoteCommand } from '../remote/remote-command';
import { targetOf } from '../remote/targets';
import { examples, number } from '../terminal/arguments';
import { EXIT, UsageError } from '../terminal/exit-codes';
import type { Columns } from '../terminal/output';
import { withProgressBar } from '../terminal/progress-bar';
import { instantIfGiven } from '../terminal/times';

const COLUMNS: Columns<Trigger> = {
  ID: ({ triggerId }) => triggerId,
  'FAILED AT': ({ endedAt }) => endedAt,
  ATTEMPTS: ({ attempts }) => attempts,
  TARGET: targetOf,
  ERROR: ({ lastError }) => lastError,
};

const GROUP_COLUMNS: Columns<DeadLetterGroup> = {
  COUNT: ({ count }) => count,
  DESTINATION: ({ destination }) => destination,
  'LAST FAILED AT': ({ lastFailedAt }) => lastFailedAt,
  ERROR: ({ error }) => error,
};

interface FilterOptions
  extends SharedFilterOptions, Pick<DeadLetterFilter, 'destination' | 'error'> {
  readonly from?: string;
  readonly to?: string;
}

interface ReplayOptions extends FilterOptions {
  readonly all?: true;
  readonly rate?: number;
  readonly dryRun?: true;
}

export function deadLettersCommand(): Command {
  const list = withFilter(new RemoteCommand('list', 'List them, the latest first'))
    .listing()
    .does<FilterOptions & ListOptions>(({ tocsin, output, options }) =>
      output.table(tocsin.deadLetters.list(filterOf(options)), COLUMNS, limitOf(options)),
    );
  const listAll = withFilter(
    new RemoteCommand('list-all', 'List those of every caller, with the admin key', 'admin'),
  )
    .listing()
    .does<FilterOptions & ListOptions>(({ tocsin, output, options }) =>
      output.table(
        tocsin.admin.deadLetters(filterOf(options)),
        { CALLER: ({ caller }) => caller, ...COLUMNS },
        limitOf(options),
      ),
    );
  const groups = new RemoteCommand('groups', 'Count them by destination and error').does(
    async ({ tocsin, output }) => output.table(await tocsin.deadLetters.groups(), GROUP_COLUMNS),
  );
  return new Command('dead-letters')
    .description('List and replay triggers that have failed for good')
    .addCommand(list)
    .addCommand(listAll)
    .addCommand(groups)
    .addCommand(replay());
}

function replay(): Command {
  return withFilter(new RemoteCommand('replay [id]', 'Give one, or many, a fresh set of attempts'))
    .option('--all', 'every dead letter')
    .option('--rate <per-second>', 'spread them out (default: all at once)', number)
    .option('--dry-run', 'only count them')
    .addHelpText(
      'after',
      examples('dead-letters replay --destination https://shop.example --rate 50 --dry-run'),
    )
    .does<ReplayOptions>(async (remote, triggerId?: string) => {
      const { all, rate, dryRun } = remote.options;
      const isFiltered = Object.values(filterOf(remote.options)).some(Boolean);
      const isBulk = isFiltered || all === true;
      if (triggerId === undefined && isBulk) return replayMany(remote);
      if (triggerId === undefined || isBulk || rate !== undefined || dryRun) {
        throw new UsageError('Give an id alone, or a filter such as --destination, or --all.');
      }
      const replayed = await remote.tocsin.deadLetters.replay(triggerId);
      remote.output.line(replayed, `${replayed.triggerId} fires at ${replayed.nextAttemptAt}`);
    });
}

async function replayMany({ tocsin, output, options }: Remote<ReplayOptions>): Promise<void> {
  const request = { ...filterOf(options), ratePerSecond: options.rate };
  const found = await tocsin.deadLetters.replayAll({ ...request, dryRun: true });
  if (options.dryRun) {
    output.line(found, `Would replay ${found.replayed}, and skip ${found.skipped}`);
    return;
  }
  const done = await withProgressBar('dead letters', found.replayed, (reach) =>
    tocsin.deadLetters.replayAll(request, ({ replayed }) => reach(replayed)),
  );
  output.line(done, `Replayed ${done.replayed}, and skipped ${done.skipped}`);
  if (done.undecided === 0) return;
  output.note(`${done.undecided} more are in the log, and not confirmed yet.`);
  process.exitCode = EXIT.tryAgain;
}

function withFilter(command: RemoteCommand): RemoteCommand {
  return withSharedFilter(command)
    .option('--destination <origin>', 'such as https://shop.example, or kafka:TOPIC')
    .option('--error <text>', 'whose last error is this, as `groups` shows it')
    .option('--from <time>', 'failed at this time or later')
    .option('--to <time>', 'failed at this time or earlier');
}

function filterOf(options: FilterOptions): DeadLetterFilter {
  const { destination, error, from, to } = options;
  const [failedFrom, failedTo] = [from, to].map((time) => instantIfGiven(time, options));
  return { ...sharedFilterOf(options), destination, error, failedFrom, failedTo };
}
