import { addSettings, loadConfig, type Mode } from '@tocsin/config';
import { runServer } from '@tocsin/server';
import { systemRandom } from '@tocsin/system';
import { Command } from 'commander';
import { checkNativeModules } from '../native-modules';

export function devCommand(): Command {
  return runCommand(
    'dev',
    'Run on loopback, with a caller and an echo receiver to try things with',
  );
}

export function serveCommand(): Command {
  return runCommand('serve', 'Run any set of roles in production');
}

function runCommand(mode: Mode, description: string): Command {
  const command = addSettings(new Command(mode).description(description), mode);
  return command.action(async () => {
    const config = loadConfig(mode, command.opts(), process.env, systemRandom);
    await checkNativeModules();
    await runServer(config);
  });
}
