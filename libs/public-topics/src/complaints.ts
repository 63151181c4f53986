import type { Host, LogFields } from '@tocsin/system';

const REPEAT_AFTER_MS = 60_000;

/** Logs a lasting trouble when it starts or its reason changes, and then once a minute. */
export class Complaints {
  private readonly open = new Map<string, { reason: string; at: number }>();

  constructor(
    private readonly host: Pick<Host, 'clock' | 'logger'>,
    private readonly message: string,
  ) {}

  raise(kind: string, fields: LogFields & { readonly reason: string }): void {
    const at = this.host.clock.monotonic();
    const last = this.open.get(kind);
    if (last?.reason === fields.reason && at < last.at + REPEAT_AFTER_MS) return;
    this.open.set(kind, { reason: fields.reason, at });
    this.host.logger.warn(fields, this.message);
  }

  /** Whether there was such a trouble. */
  settle(kind: string): boolean {
    return this.open.delete(kind);
  }
}
