import { addSettings, loadConfig, type Mode } from '@tocsin/config';
import { systemRandom, within } from '@tocsin/system';
import { Command } from 'commander';
import { startLifetime } from '../lifetime';
import { devBanner } from '../service/dev-banner';
import { Service } from '../service/service';

/** On top of the drain, for closing connections and files. */
const CLOSE_WITHIN_MS = 8000;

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
    const { host, signal, ended } = startLifetime(config);
    const service = new Service(config, host);
    try {
      const url = await service.start(signal);
      if (mode === 'dev') process.stdout.write(devBanner(config, url));
      await ended;
    } catch (error) {
      if (error !== signal.reason) throw error;
    } finally {
      const stopping = service.stop().then(() => true);
      if (await within(host.clock, config.drainTimeoutMs + CLOSE_WITHIN_MS, stopping)) {
        host.logger.info({}, 'Stopped');
      } else {
        host.logger.warn(
          {},
          'Stopped before everything had closed; the log has all that was accepted',
        );
      }
    }
  });
}
