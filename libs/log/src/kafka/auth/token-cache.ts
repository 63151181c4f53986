import type { Token } from '@tocsin/oauth';
import { type Clock, within } from '@tocsin/system';

import { LogUnavailableError } from '../../errors';

/** The longest that a connection waits for a token when it has none. */
export const TOKEN_LIMIT_MS = 4000;
/** The longest that it waits for a newer one, when the last is still good. */
const RENEWAL_WAIT_MS = 1000;
/** The least time between two requests for a token, however many connections fail. */
const PAUSE_MS = 1000;

/** Shares one token among all connections, and gets the next when half of its life has passed. */
export class TokenCache {
  private token: { value: string; renewAt: number; expiresAt: number } | undefined;
  private failure: unknown = new LogUnavailableError(
    `No token for Kafka came in ${TOKEN_LIMIT_MS} ms`,
  );
  private renewing: Promise<void> | undefined;
  private pausedUntil = -Infinity;

  constructor(
    private readonly obtain: () => Promise<Token>,
    private readonly clock: Clock,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  /** @throws Why the last renewal failed, once the token has expired. */
  async current(): Promise<string> {
    const now = this.clock.monotonic();
    if (now >= (this.token?.renewAt ?? -Infinity) && now >= this.pausedUntil) {
      this.renewing ??= this.renew().finally(() => (this.renewing = undefined));
      const limitMs = this.unexpired === undefined ? TOKEN_LIMIT_MS : RENEWAL_WAIT_MS;
      await within(this.clock, limitMs, this.renewing);
    }
    const value = this.unexpired;
    if (value === undefined) throw this.failure;
    return value;
  }

  /** A token can be refused before it expires, as when its issuer withdraws a key. */
  doubt(): void {
    if (this.token) this.token.renewAt = -Infinity;
  }

  private get unexpired(): string | undefined {
    return this.token && this.clock.monotonic() < this.token.expiresAt
      ? this.token.value
      : undefined;
  }

  private async renew(): Promise<void> {
    const askedAt = this.clock.monotonic();
    try {
      const { value, lifetimeMs } = await this.obtain();
      this.token = { value, renewAt: askedAt + lifetimeMs / 2, expiresAt: askedAt + lifetimeMs };
    } catch (error) {
      this.failure = error;
      this.onFailure(error);
    }
    this.pausedUntil = this.clock.monotonic() + PAUSE_MS;
  }
}
