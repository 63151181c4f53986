import { type Command, Option } from 'commander';
import type { Mode } from './config';
import { appliesTo, defaultOf, isNegated, isSecret, type Setting } from './setting';
import { SETTINGS } from './settings';

/**
 * Gives a command the flags of a mode. Commander is told no defaults and no variables, so that
 * `opts()` holds only what was typed and `loadConfig` can report every mistake at once.
 */
export function addSettings(command: Command, mode: Mode): Command {
  const settings = Object.values<Setting>(SETTINGS).filter((setting) => appliesTo(setting, mode));
  for (const setting of settings) {
    for (const option of optionsFor(setting, mode)) command.addOption(option);
  }
  return command.addHelpText('after', describeSecrets(settings.filter(isSecret)));
}

function optionsFor(setting: Setting, mode: Mode): Option[] {
  const { flag, help, variable } = setting;
  if (flag === undefined) return [];

  // A switch has a hidden opposite, so that a flag can overrule the variable either way. The
  // positive form goes first, since commander gives a lone `--no-` flag a default of its own.
  if (isNegated(setting)) {
    const opposite = new Option(flag.replace('--no-', '--')).hideHelp();
    return [opposite, new Option(flag, `${help} (${variable}=false)`)];
  }
  const fallback = defaultOf(setting, mode);
  const notes = fallback === undefined ? variable : `${variable}, default: ${fallback}`;
  const option = new Option(flag, `${help} (${notes})`);
  return option.required ? [option] : [option, new Option(flag.replace('--', '--no-')).hideHelp()];
}

function describeSecrets(secrets: readonly Setting[]): string {
  const width = Math.max(...secrets.map(({ variable }) => variable.length));
  return [
    '\nSecrets come from the environment, or from the file that <NAME>_FILE names:',
    ...secrets.map(({ variable, help }) => `  ${variable.padEnd(width)}  ${help}`),
  ].join('\n');
}
