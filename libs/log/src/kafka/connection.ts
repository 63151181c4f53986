import { setMaxListeners } from 'node:events';

import { type Clock, sleep, type Timer } from '@tocsin/system';

import { LogUnavailableError } from '../errors';
import type { Credentials } from './auth/credentials';
import { REQUEST_LIMIT_MS } from './deadline';
import { UnsupportedApiError } from './error-codes';
import type { Address, ApiName, RequestOf, ResponseOf } from './protocol';
import { Wire } from './wire';

/** After this share of its SASL session, a wire gets no more requests. */
const USABLE_SHARE_OF_SESSION = 0.75;

/** What a connection needs from, and tells to, the network that it is part of. */
export interface Surroundings {
  credentials(): Promise<Credentials>;
  answered(broker: string): void;
  throttled(broker: string, api: string, throttleMs: number): void;
  /**
   * Notes a fault, and returns the error that stands for it outside the adapter.
   *
   * @param heardAt When the wire that failed had its last answer, or else when it was opened.
   */
  failed(broker: string, fault: unknown, heardAt: number): Error;
}

interface OpenWire {
  readonly wire: Wire;
  readonly openedAt: number;
  answeredAt?: number;
  underWay: number;
}

/**
 * A line to one broker, which connects when it is used. A broker serves one request of a connection
 * at a time, so work that must not wait for other work has a connection of its own.
 *
 * Before its SASL session ends it connects again, with the credentials of that time. The old wire
 * stays open for the answers that it still owes.
 *
 * A broker enforces a quota by naming a pause in an answer, and reading nothing from the socket for
 * that long. Requests wait for the pause to end, and it does not count towards their time limit.
 */
export class Connection {
  private current: OpenWire | undefined;
  private readonly open = new Set<OpenWire>();
  private readonly closing = new AbortController();
  private pausedUntil = -Infinity;

  constructor(
    private readonly address: Address,
    readonly broker: string,
    private readonly network: Surroundings,
    private readonly clock: Clock,
  ) {
    setMaxListeners(0, this.closing.signal);
  }

  /** How long a quota would hold the next request back. */
  get pauseMs(): number {
    return Math.max(0, this.pausedUntil - this.clock.monotonic());
  }

  /** Makes one try. The answer's error codes are the caller's to read. */
  request<Name extends ApiName>(
    api: Name,
    request: RequestOf<Name>,
    limitMs = REQUEST_LIMIT_MS,
  ): Promise<ResponseOf<Name>> {
    return this.use(api, limitMs, (wire) => wire.request(api, request));
  }

  /** Resolves when a request would leave at once, for those that must not leave late. */
  async ready(): Promise<void> {
    do {
      if (this.pauseMs > REQUEST_LIMIT_MS) throw quotaError(this.pauseMs);
      await this.use('the handshake', REQUEST_LIMIT_MS, (wire) => wire.whenReady());
    } while (this.pauseMs > 0);
  }

  close(): void {
    this.closing.abort();
    for (const { wire } of this.open) wire.break(closedError());
  }

  private async use<Result>(
    what: string,
    limitMs: number,
    work: (wire: Wire) => Promise<Result>,
  ): Promise<Result> {
    while (this.pauseMs > 0 && !this.closing.signal.aborted) {
      await sleep(this.clock, this.pauseMs, this.closing.signal);
    }
    const used = this.usable() ?? this.connect(await this.network.credentials());
    used.underWay++;
    const timer = this.afterSilence(limitMs, () => {
      used.wire.break(new Error(`no answer to ${what} within ${limitMs} ms`));
    });
    try {
      const response = await work(used.wire);
      this.network.answered(this.broker);
      used.answeredAt = this.clock.monotonic();
      return response;
    } catch (fault) {
      if (fault instanceof LogUnavailableError || fault instanceof UnsupportedApiError) throw fault;
      throw this.network.failed(this.broker, fault, used.answeredAt ?? used.openedAt);
    } finally {
      timer.cancel();
      used.underWay--;
      this.closeIfSpent(used);
    }
  }

  private usable(): OpenWire | undefined {
    if (this.closing.signal.aborted) throw closedError();
    if (!this.current || this.current.wire.broken) return undefined;
    const ageMs = this.clock.monotonic() - this.current.openedAt;
    return ageMs < this.current.wire.sessionMs * USABLE_SHARE_OF_SESSION ? this.current : undefined;
  }

  private connect(credentials: Credentials): OpenWire {
    // Another request may have connected while this one waited for the credentials.
    const usable = this.usable();
    if (usable) return usable;
    const wire = new Wire(this.address, credentials, (api, throttleMs) => {
      this.pausedUntil = Math.max(this.pausedUntil, this.clock.monotonic() + throttleMs);
      this.network.throttled(this.broker, api, throttleMs);
    });
    const previous = this.current;
    this.current = { wire, openedAt: this.clock.monotonic(), underWay: 0 };
    this.open.add(this.current);
    if (previous) this.closeIfSpent(previous);
    return this.current;
  }

  private closeIfSpent(open: OpenWire): void {
    if (open === this.current || open.underWay > 0) return;
    open.wire.break(closedError());
    this.open.delete(open);
  }

  /** A timer that starts again at the end of any pause that begins while it runs. */
  private afterSilence(limitMs: number, giveUp: () => void): Timer {
    const check = (): void => {
      const leftMs = this.pausedUntil + limitMs - this.clock.monotonic();
      if (leftMs > 0) timer = this.clock.after(leftMs, check);
      else giveUp();
    };
    let timer = this.clock.after(limitMs, check);
    return { cancel: () => timer.cancel() };
  }
}

export function closedError(): LogUnavailableError {
  return new LogUnavailableError('The connection to Kafka is closed');
}

export function quotaError(pauseMs: number): LogUnavailableError {
  return new LogUnavailableError(
    `A quota of Kafka's holds requests back for ${Math.ceil(pauseMs)} ms`,
  );
}
