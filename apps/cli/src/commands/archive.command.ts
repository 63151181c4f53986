import { addSettings, type Config } from '@tocsin/config';
import { ControlTopic } from '@tocsin/control';
import { Command } from 'commander';
import { openExistingLog, patiently } from '../backup/log-access';
import { type LogTool, logToolConfig, runLogTool, withoutCreating } from './log-tool';

export function archiveCommand(): Command {
  return new Command('archive').description('Manage the archive').addCommand(retireCommand());
}

function retireCommand(): Command {
  const command = new Command('retire').description(
    'Stop keeping the journal for the archive. First restart every process without --archive.',
  );
  return addSettings(command, 'tool').action(async () => {
    const config = withoutCreating(logToolConfig(command));
    await runLogTool(
      config,
      (tool) => retire(config, tool),
      () => 'The journal may still be kept for the archive. It is safe to run this again.',
    );
  });
}

async function retire(config: Config, { context, signal, closeAtEnd }: LogTool): Promise<void> {
  await openExistingLog(context, config);
  const control = new ControlTopic(context);
  closeAtEnd({ close: () => control.stop() });
  await control.start(signal);
  const wasOn = control.archive?.isOn === true;
  await patiently(context.clock, () => control.switchArchive(false));
  context.logger.info({}, wasOn ? 'Retired the archive' : 'There is no archive to retire');
}
