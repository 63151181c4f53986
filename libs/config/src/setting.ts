import type { Mode } from './config';
import type { Parser } from './parsers';

export interface Setting {
  /** As the help shows it. Secrets have none, since any user can read a process's arguments. */
  readonly flag?: string;
  readonly variable: string;
  readonly help: string;
  readonly parser: Parser<unknown>;
  /** Written as an operator would write it. */
  readonly default?: string | Readonly<Record<Mode, string>>;
  /** Where the setting applies, if not in every mode. Elsewhere it has its default. */
  readonly modes?: readonly Mode[];
}

export const SERVICE: readonly Mode[] = ['dev', 'serve'];

export const appliesTo = (setting: Setting, mode: Mode): boolean =>
  setting.modes?.includes(mode) ?? true;

export const defaultOf = (setting: Setting, mode: Mode): string | undefined =>
  typeof setting.default === 'object' ? setting.default[mode] : setting.default;

/** The flag without its argument. */
export const flagOf = (setting: Setting): string | undefined => setting.flag?.split(' ')[0];

export const isSecret = (setting: Setting): boolean => setting.flag === undefined;

export const isNegated = (setting: Setting): boolean => setting.flag?.startsWith('--no-') ?? false;

/** How messages name a setting. */
export function labelOf(setting: Setting): string {
  const flag = flagOf(setting);
  return flag === undefined ? setting.variable : `${flag} (${setting.variable})`;
}
