import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { archiveCommand } from './commands/archive.command';
import { exportCommand } from './commands/export.command';
import { importCommand } from './commands/import.command';
import { devCommand, serveCommand } from './commands/run.command';
import { schemasCommand } from './commands/schemas.command';
import { topicsCommand } from './commands/topics.command';

export function createProgram(): Command {
  const { description, version } = JSON.parse(
    readFileSync(require.resolve('#package.json'), 'utf8'),
  ) as { description: string; version: string };

  return new Command('tocsin')
    .description(description)
    .version(version)
    .addCommand(devCommand())
    .addCommand(serveCommand())
    .addCommand(exportCommand())
    .addCommand(importCommand())
    .addCommand(archiveCommand())
    .addCommand(schemasCommand())
    .addCommand(topicsCommand());
}
