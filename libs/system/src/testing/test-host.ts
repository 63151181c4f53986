import { systemClock } from '../clock';
import type { Host } from '../host';
import { silentLogger } from '../logger';
import { systemRandom } from '../random';

export interface TestHost extends Host {
  /** What was passed to `fail`, in order. */
  readonly failures: unknown[];
}

/** A quiet host that survives a fatal fault, so that a test can look at it. */
export function testHost(overrides: Partial<Host> = {}): TestHost {
  const failures: unknown[] = [];
  return {
    clock: systemClock,
    random: systemRandom,
    logger: silentLogger,
    ...overrides,
    failures,
    fail(error) {
      failures.push(error);
      overrides.fail?.(error);
    },
  };
}
