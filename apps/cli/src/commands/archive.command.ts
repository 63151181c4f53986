import { addSettings } from '@tocsin/config';
import { Command } from 'commander';
import { loadTools } from '../native-modules';
import { logToolConfig } from './log-tool-config';

export function archiveCommand(): Command {
  return new Command('archive').description('Manage the archive').addCommand(retireCommand());
}

function retireCommand(): Command {
  const command = new Command('retire').description(
    'Stop keeping the journal for the archive. First restart every process without --archive.',
  );
  return addSettings(command, 'tool').action(async () =>
    (await loadTools()).retireArchive(logToolConfig(command)),
  );
}
