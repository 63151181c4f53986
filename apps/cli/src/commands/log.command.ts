import { addSettings } from '@tocsin/config';
import { Command } from 'commander';
import { openExistingLog } from '../backup/log-access';
import { contextFor } from '../context';
import { withPartitionsOfLog } from '../inspection/partition-count';
import { type Entry, tailJournal } from '../inspection/tail';
import { startLifetime } from '../lifetime';
import { examples } from '../terminal/arguments';
import { Output } from '../terminal/output';
import { logToolConfig, withoutCreating } from './log-tool';

interface TailOptions {
  readonly fromStart?: true;
  readonly follow: boolean;
  readonly trigger?: string;
  readonly json?: true;
}

export function logCommand(): Command {
  return new Command('log').description('Look into the journal').addCommand(tailCommand());
}

function tailCommand(): Command {
  const command = new Command('tail')
    .description("Print the journal's events as they are decided, without payloads or headers")
    .option('--from-start', 'start with the oldest that it holds')
    .option('--no-follow', 'print what it holds, and end')
    .option('--trigger <id>', 'only the events of this one')
    .option('--json', 'print JSON, one value on each line')
    .addHelpText('after', examples('log tail --kafka 127.0.0.1:9092'));
  return addSettings(command, 'tool').action(async () => {
    const { fromStart, follow, trigger, json } = command.opts<TailOptions>();
    const config = withoutCreating(logToolConfig(command));
    const { host, signal, ended } = startLifetime(config);
    const output = new Output(json ?? false);
    const print = (entry: Entry): void => {
      const { at, partition, offset, type, triggerId = '', caller = '', key } = entry;
      if (trigger !== undefined && triggerId !== trigger) return;
      const words = [at, `${partition}:${offset}`, type, triggerId, caller, key ?? ''];
      output.line(entry, words.filter(Boolean).join('  '));
    };

    const opened = contextFor(config, host);
    const tail = async (): Promise<void> => {
      const context = await withPartitionsOfLog(opened, config);
      await openExistingLog(context, config);
      const span = { fromStart: fromStart ?? !follow, follow };
      await tailJournal(context, span, signal, print);
    };
    await Promise.race([ended, tail()]).finally(() => opened.log.close());
  });
}
