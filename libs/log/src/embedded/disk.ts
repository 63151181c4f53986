import { type Host, messageOf, OperatorError } from '@tocsin/system';
import { LogUnavailableError } from '../errors';
import type { EmbeddedLimits } from './limits';

/**
 * What the files of one log share, a failure above all. A failed sync cannot be retried, since the
 * kernel may have dropped the pages and would then report success. So one failure ends all writing.
 */
export class Disk {
  private failure: OperatorError | undefined;

  constructor(
    readonly directory: string,
    readonly host: Host,
    readonly limits: EmbeddedLimits,
  ) {}

  /** Runs a change to the files. It resolves only if no change at all has failed. */
  async change<T>(work: () => Promise<T>): Promise<T> {
    this.checkHealthy();
    let result: T;
    try {
      result = await work();
    } catch (cause) {
      throw this.fail(cause);
    }
    this.checkHealthy();
    return result;
  }

  private checkHealthy(): void {
    if (this.failure) throw unavailable(this.failure);
  }

  private fail(cause: unknown): LogUnavailableError {
    if (this.failure === undefined) {
      this.failure = new OperatorError(
        `Cannot write to the embedded log in ${this.directory}: ${messageOf(cause)}. ` +
          'Free some space or mend the disk, then start Tocsin again.',
        { cause },
      );
      this.host.fail(this.failure);
    }
    return unavailable(this.failure);
  }
}

function unavailable(cause: OperatorError): LogUnavailableError {
  return new LogUnavailableError(cause.message, { cause });
}
