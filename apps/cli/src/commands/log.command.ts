import { addSettings } from '@tocsin/config';
import type { TailEntry } from '@tocsin/server/tools';
import { Command } from 'commander';
import { loadTools } from '../native-modules';
import { examples } from '../terminal/arguments';
import { Output } from '../terminal/output';
import { logToolConfig } from './log-tool-config';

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
    const output = new Output(json ?? false);
    const print = (entry: TailEntry): void => {
      const { at, partition, offset, type, triggerId = '', caller = '', key } = entry;
      if (trigger !== undefined && triggerId !== trigger) return;
      const words = [at, `${partition}:${offset}`, type, triggerId, caller, key ?? ''];
      output.line(entry, words.filter(Boolean).join('  '));
    };

    const { tailLog } = await loadTools();
    await tailLog(logToolConfig(command), { fromStart: fromStart ?? !follow, follow }, print);
  });
}
