import { addSettings, type Config, loadConfig } from '@tocsin/config';
import type { Finding } from '@tocsin/server/tools';
import { loadNativeModule, messageOf, systemRandom } from '@tocsin/system';
import { Command } from 'commander';
import { checkNativeModules, loadTools } from '../native-modules';
import { examples } from '../terminal/arguments';
import { EXIT } from '../terminal/exit-codes';
import { Output } from '../terminal/output';

export function doctorCommand(): Command {
  const command = new Command('doctor')
    .description(
      "Check the native modules, the brokers, the topics' settings, this clock and this disk",
    )
    .option('--json', 'print JSON, one value on each line')
    .addHelpText('after', examples('doctor --kafka 127.0.0.1:9092 --data-dir /var/lib/tocsin'));
  return addSettings(command, 'tool').action(async ({ json }: { json?: true }) => {
    const config = loadConfig('tool', command.opts(), process.env, systemRandom);
    const findings = await examine(config);
    await new Output(json ?? false).table(findings, {
      CHECK: ({ check }) => check,
      RESULT: ({ result }) => result,
      DETAIL: ({ detail }) => detail,
    });
    if (findings.some(({ result }) => result === 'failed')) process.exitCode = EXIT.failed;
  });
}

/** The other checks are code that imports the native modules, so they cannot run without them. */
async function examine(config: Config): Promise<Finding[]> {
  try {
    await checkNativeModules();
    // Only the embedded log needs this one.
    if (!config.kafka) {
      await loadNativeModule('fs-native-extensions', () => import('fs-native-extensions'));
    }
  } catch (error) {
    return [{ check: 'modules', result: 'failed', detail: messageOf(error) }];
  }
  const { runChecks } = await loadTools();
  const detail = 'RocksDB and the other native modules load.';
  return [{ check: 'modules', result: 'ok', detail }, ...(await runChecks(config))];
}
