import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import { describe } from '@jest/globals';

const RUN_LIMIT_MS = 120_000;

export interface Output {
  readonly stdout: Buffer;
  readonly stderr: Buffer;
}

/** Rejects unless the program succeeds. */
export function run(program: string, args: readonly string[], input = ''): Promise<Output> {
  const running = promisify(execFile)(program, args, { encoding: 'buffer', timeout: RUN_LIMIT_MS });
  // A program that ends without reading its input says why by its exit code.
  running.child.stdin?.on('error', () => undefined).end(input);
  return running;
}

export function describeWith(programs: readonly string[], name: string, block: () => void): void {
  const missing = programs.filter((program) => spawnSync(program, ['-V']).error);
  describeUnless(missing, name, block);
}

/** Skips a block, aloud, if something that it needs is missing. With CI=true it runs, and so fails. */
export function describeUnless(missing: readonly string[], name: string, block: () => void): void {
  if (missing.length === 0 || process.env.CI === 'true') {
    describe(name, block);
    return;
  }
  process.stderr.write(`Skipped "${name}": install ${missing.join(' and ')} to run it.\n`);
  describe.skip(name, block);
}
