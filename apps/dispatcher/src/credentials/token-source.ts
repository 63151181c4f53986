import type { Token } from '@tocsin/oauth';
import { type Clock, sleep } from '@tocsin/system';
import type { TokenOutcome } from '../webhook';

/** The least time between two requests, however many attempts fail or get a 401. */
const PAUSE_MS = 250;
/** A token is dropped this long before it expires, or at half its life. An attempt may yet wait to start. */
const RENEW_AHEAD_MS = 30_000;

/** One credential's token, which all its attempts in this process share. */
export class TokenSource {
  private held: { readonly token: Token; readonly renewAt: number } | undefined;
  private renewing: Promise<TokenOutcome> | undefined;
  private pausedUntil = -Infinity;

  constructor(
    private readonly request: () => Promise<TokenOutcome>,
    private readonly clock: Clock,
  ) {}

  /** @param refused A token that has met a 401. Of many that say so, only the first causes a request. */
  async get(refused?: Token): Promise<TokenOutcome> {
    if (this.held?.token === refused) this.held = undefined;
    if (this.held && this.clock.monotonic() < this.held.renewAt) return this.held.token;
    return (this.renewing ??= this.renew().finally(() => (this.renewing = undefined)));
  }

  private async renew(): Promise<TokenOutcome> {
    const { clock } = this;
    if (clock.monotonic() < this.pausedUntil)
      await sleep(clock, this.pausedUntil - clock.monotonic());
    const askedAt = clock.monotonic();
    const outcome = await this.request();
    this.pausedUntil = askedAt + PAUSE_MS;
    if ('value' in outcome) {
      const { lifetimeMs } = outcome;
      const renewAt = askedAt + Math.max(lifetimeMs / 2, lifetimeMs - RENEW_AHEAD_MS);
      this.held = { token: outcome, renewAt };
    }
    return outcome;
  }
}
