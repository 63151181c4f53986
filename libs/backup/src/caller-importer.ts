import { ControlLimitError, ControlTopic, IntakeTopicError } from '@tocsin/control';
import type { CallerEvent, FormatVersion } from '@tocsin/formats';
import type { CallerRow, CredentialRow } from '@tocsin/formats/export';
import { patiently } from '@tocsin/log';
import type { Context } from '@tocsin/runtime';
import { OperatorError } from '@tocsin/system';
import { expectNoRereading } from './intake-check';
import type { Resealer } from './resealer';

/** Goes before the triggers, which would otherwise fire with no allow-list and from open queues. */
export class CallerImporter {
  private readonly topic: ControlTopic;

  constructor(
    private readonly context: Context,
    private readonly resealer: Resealer,
  ) {
    this.topic = new ControlTopic(context);
  }

  /** Makes sure that the cluster's processes will be able to read and open what is imported. */
  async prepare(formatNeeded: FormatVersion, signal: AbortSignal): Promise<void> {
    const { isUsed, sealer } = this.resealer;
    await this.topic.start(signal);
    await this.topic.initialize(signal);
    const { version } = this.context.format;
    if (version < formatNeeded) {
      throw new OperatorError(
        `The export has rows that need stored format ${formatNeeded}, and this cluster writes ` +
          `format ${version}. Run \`tocsin cluster upgrade\` first.`,
      );
    }
    if (!isUsed || this.topic.sealingKeyIds.includes(sealer.keyId)) return;
    if (this.topic.sealingKeyIds.length > 0) {
      throw new OperatorError(
        'This cluster does not use the cluster secret that the import was given. Set ' +
          "TOCSIN_CLUSTER_SECRET to the cluster's, and TOCSIN_PREVIOUS_CLUSTER_SECRETS to the export's.",
      );
    }
    await this.topic.useSealingKeys([sealer.keyId], sealer, signal);
  }

  async submit(rows: readonly CallerRow[], signal: AbortSignal): Promise<void> {
    const { logger } = this.context;
    const fresh = rows.filter(({ caller }) => !this.topic.callers.has(caller));
    for (const topic of fresh.flatMap(({ settings }) => settings?.intakeTopics ?? [])) {
      await expectNoRereading(this.context, topic);
    }
    for (const row of rows) {
      signal.throwIfAborted();
      if (this.topic.callers.has(row.caller)) {
        logger.warn(
          { caller: row.caller },
          'The cluster has this caller already; it stays as it is',
        );
        continue;
      }
      await this.import({ ...row, type: 'CallerImported' });
    }
  }

  /** Call it after `submit`. A credential that the cluster has already stays as it is. */
  async submitCredentials(rows: readonly CredentialRow[], signal: AbortSignal): Promise<void> {
    for (const { caller, name, kind, urls, updatedAt, sealed } of rows) {
      signal.throwIfAborted();
      if (this.topic.callers.get(caller)?.credentials.has(name)) continue;
      const credential = { name, kind, urls, updatedAt, sealed };
      await this.import({ type: 'CredentialPut', caller, credential });
    }
  }

  close(): Promise<void> {
    return this.topic.stop();
  }

  /** An import replaces nothing, so a repeat is harmless. */
  private async import(event: CallerEvent): Promise<void> {
    try {
      await patiently(this.context.clock, () => this.topic.submit(event));
    } catch (error) {
      if (!(error instanceof ControlLimitError || error instanceof IntakeTopicError)) throw error;
      throw new OperatorError(`The caller ${event.caller} cannot be imported. ${error.message}`);
    }
  }
}
