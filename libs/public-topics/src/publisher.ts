import { formatInstant } from '@tocsin/contracts';
import { type Context, persist } from '@tocsin/journal';
import type { RefusedRecord } from './rejection';

/** Writes the public topics. */
export class Publisher {
  constructor(private readonly context: Context) {}

  /**
   * Resolves once the log has them all. It waits out an outage of the log, and a registry that has
   * not answered since this process started.
   *
   * @throws The signal's reason once it aborts.
   */
  async rejections(refused: readonly RefusedRecord[], signal: AbortSignal): Promise<void> {
    const { clock, log, topics } = this.context;
    for (const { topic, partition, offset, at, problem, caller = null } of refused) {
      const source = { topic, partition, offset };
      const rejection = { type: 'RequestRejected', at: formatInstant(at), caller, source, problem };
      const value = Buffer.from(JSON.stringify(rejection));
      const to = { topic: topics.rejections, partition: 0 };
      await persist(clock, signal, () => log.append(to, [{ value }]));
    }
  }
}
