import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { OperatorError, systemRandom } from '@tocsin/system';
import { Command } from 'commander';
import type { Config, Mode } from '../config';
import { loadConfig } from '../load-config';
import { addSettings } from '../options';
import type { Environment } from '../reading';

type Line = string | readonly string[];

/** Loads settings as a command does, with a data directory of its own. */
export class ConfigBench {
  readonly directory = mkdtempSync(join(tmpdir(), 'tocsin-config-'));

  readonly load = (mode: Mode, line: Line = '', environment: Environment = {}): Config => {
    const words = typeof line === 'string' ? line.split(' ').filter(Boolean) : line;
    const command = addSettings(new Command().exitOverride(), mode).parse(words, { from: 'user' });
    const variables = { TOCSIN_DATA_DIR: this.directory, ...environment };
    return loadConfig(mode, command.opts(), variables, systemRandom);
  };

  readonly refusal = (mode: Mode, line: Line, environment: Environment = {}): string => {
    try {
      this.load(mode, line, environment);
    } catch (error) {
      if (error instanceof OperatorError) return error.message;
      throw error;
    }
    return 'accepted';
  };

  readonly file = (name: string, contents: string): string => {
    writeFileSync(join(this.directory, name), contents);
    return join(this.directory, name);
  };

  dispose(): void {
    rmSync(this.directory, { recursive: true });
  }
}
