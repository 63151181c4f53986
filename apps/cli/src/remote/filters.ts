import type { TriggerFilter } from '@tocsin/client';
import type { Command } from 'commander';
import { instantIfGiven, type TimeOptions, timezoneOption } from '../terminal/times';

export interface SharedFilterOptions extends TimeOptions {
  readonly tag?: string;
  readonly queue?: string;
  readonly urlPrefix?: string;
  readonly acceptedFrom?: string;
  readonly acceptedTo?: string;
}

export interface TriggerFilterOptions
  extends SharedFilterOptions, Pick<TriggerFilter, 'status' | 'schedule'> {
  readonly from?: string;
  readonly to?: string;
}

/** The flags that narrow both triggers and dead letters. */
export function withSharedFilter<Self extends Command>(command: Self): Self {
  return command
    .option('--tag <tag>', 'with this tag')
    .option('--queue <name>', 'in this queue')
    .option('--url-prefix <url>', 'whose URL lies within this one')
    .option('--accepted-from <time>', 'registered at this time or later')
    .option('--accepted-to <time>', 'registered at this time or earlier')
    .addOption(timezoneOption());
}

export function withTriggerFilter<Self extends Command>(command: Self, statuses: string): Self {
  return withSharedFilter(command)
    .option('--status <status>', statuses)
    .option('--schedule <name>', 'runs of this schedule')
    .option('--from <time>', 'due at this time or later')
    .option('--to <time>', 'due at this time or earlier');
}

export function sharedFilterOf(options: SharedFilterOptions) {
  const { tag, queue, urlPrefix } = options;
  const [acceptedFrom, acceptedTo] = [options.acceptedFrom, options.acceptedTo].map((time) =>
    instantIfGiven(time, options),
  );
  return { tag, queue, urlPrefix, acceptedFrom, acceptedTo };
}

export function triggerFilterOf(options: TriggerFilterOptions) {
  const { status, schedule } = options;
  const [from, to] = [options.from, options.to].map((time) => instantIfGiven(time, options));
  return { ...sharedFilterOf(options), status, schedule, from, to };
}
