import { addSettings, loadConfig, type Mode } from '@tocsin/config';
import { systemRandom } from '@tocsin/system';
import { Command } from 'commander';
import { startLifetime } from '../lifetime';
import { devBanner } from '../service/dev-banner';
import { ownCrew } from '../workers/crew';
import { supervise } from '../workers/supervisor';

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
    const lifetime = startLifetime(config);
    const crew = ownCrew();
    const onListening = (url: string): void => {
      if (crew) process.send?.(url);
      else if (mode === 'dev') process.stdout.write(devBanner(config, url));
    };
    if (config.workers > 1 && !crew) return supervise(config.workers, lifetime, onListening);
    const { runService } = await import('../service/run-service.js');
    return runService(config, lifetime, crew, onListening);
  });
}
