import type { BulkJob, CancelFilter } from '@tocsin/client';
import type { Command } from 'commander';
import { type TriggerFilterOptions, triggerFilterOf, withTriggerFilter } from '../remote/filters';
import { type Remote, RemoteCommand } from '../remote/remote-command';
import { refOf } from '../remote/run-options';
import { examples } from '../terminal/arguments';
import { EXIT, UsageError } from '../terminal/exit-codes';
import type { Output } from '../terminal/output';

const REPORT_EVERY_MS = 2000;

interface CancelOptions extends TriggerFilterOptions {
  readonly purge?: true;
  readonly dryRun?: true;
}

export function cancelCommand(): Command {
  const command = new RemoteCommand(
    'cancel [id-or-key]',
    'Cancel a trigger, or all that meet a filter',
  );
  return withTriggerFilter(command, 'pending, in_flight, failed or expired (default: all four)')
    .option('--dry-run', 'only count those that meet the filter')
    .option('--purge', 'also erase the trigger and its history')
    .addHelpText(
      'after',
      examples(
        'triggers cancel hold-7',
        'triggers cancel --tag account-42',
        'triggers cancel --url-prefix https://shop.example/v2 --accepted-from 2027-01-01T08:00Z --dry-run',
      ),
    )
    .does<CancelOptions>(async (remote, name?: string) => {
      const { tocsin, output, options } = remote;
      const { purge, dryRun } = options;
      const isFiltered = Object.values(triggerFilterOf(options)).some(
        (value) => value !== undefined,
      );
      if (isFiltered && name === undefined && !purge) return cancelMany(remote);
      if (isFiltered || dryRun || name === undefined) {
        throw new UsageError('Give an id or a key, or else a filter such as --tag.');
      }
      const result = await tocsin.triggers.cancel(refOf(name), { purge });
      if (!result.outcome) {
        output.line(result, `${result.triggerId} is ${purge ? 'purged' : 'cancelled'}`);
        return;
      }
      output.line(result, 'An attempt is under way and may arrive. There will be no other.');
      process.exitCode = EXIT.conflict;
    });
}

async function cancelMany({
  tocsin: { triggers },
  output,
  options,
}: Remote<CancelOptions>): Promise<void> {
  const { tag, ...others } = { ...triggerFilterOf(options), dryRun: options.dryRun };
  const counts = await (tag !== undefined &&
  Object.values(others).every((value) => value === undefined)
    ? triggers.cancelByTag(tag)
    : triggers.cancelAll({ tag, ...others } as CancelFilter, progressTo(output)));
  output.line(
    counts,
    `${options.dryRun ? 'Would cancel' : 'Cancelled'} ${counts.cancelled}; ${counts.inFlight} in flight`,
  );
}

export function retargetCommand(): Command {
  return new RemoteCommand(
    'retarget <from> <to>',
    'Replace a URL prefix in waiting triggers, dead letters and schedules',
  )
    .option('--dry-run', 'only count them')
    .addHelpText(
      'after',
      examples('triggers retarget https://old.shop.example https://shop.example/hooks'),
    )
    .does<{ dryRun?: true }>(async ({ tocsin, output, options: { dryRun } }, from, to) => {
      const counts = await tocsin.triggers.retarget({ from, to, dryRun }, progressTo(output));
      output.line(
        counts,
        `${dryRun ? 'Would move' : 'Moved'} triggers: ${counts.triggers}; schedules: ${counts.schedules}`,
      );
    });
}

function progressTo(output: Output): (job: BulkJob) => void {
  let reportAt = performance.now() + REPORT_EVERY_MS;
  return ({ examined, partitions, partitionsDone, triggers, cancelled }) => {
    if (performance.now() < reportAt) return;
    reportAt = performance.now() + REPORT_EVERY_MS;
    output.note(
      `${triggers ?? cancelled ?? 0} so far, of ${examined} examined; ${partitionsDone} of ${partitions} partitions are done.`,
    );
  };
}
