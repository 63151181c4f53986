import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { devCommand, serveCommand } from './commands/run.command';

export function createProgram(): Command {
  const { description, version } = JSON.parse(
    readFileSync(require.resolve('#package.json'), 'utf8'),
  ) as { description: string; version: string };

  return new Command('tocsin')
    .description(description)
    .version(version)
    .addCommand(devCommand())
    .addCommand(serveCommand());
}
