import { deferred, type Host, within } from '@tocsin/system';
import type { Dispatcher } from 'undici';
import type { Attempt, Sender, SendOutcome } from '../sender';
import type { Connection } from './connection';
import { ConnectionPool } from './connection-pool';
import { Exchange, NO_RESPONSE, TOO_LATE } from './exchange';
import { Line } from './line';
import { type Address, RequestBuilder } from './request-builder';

/** Sockets to all receivers together. It leaves file descriptors for the log and the store. */
export const MAX_CONNECTIONS = 4096;

const SHUTTING_DOWN = 'the dispatcher is shutting down';

export interface WebhookSenderOptions {
  readonly connectionsPerOrigin: number;
  /** `MAX_CONNECTIONS` by default. */
  readonly connectionsInAll?: number;
  /** Each signs the request. It is asked at every attempt, so a change takes effect at once. */
  readonly signingSecretsOf: (caller: string) => readonly string[];
}

type Done = (outcome: SendOutcome) => void;

/** Makes attempts over HTTP. An attempt that cannot start gets its `done` before `send` returns. */
export class WebhookSender implements Sender {
  private readonly requests = new RequestBuilder();
  private readonly pool: ConnectionPool;
  private readonly underWay = new Line<Exchange>();
  private readonly drained = deferred();
  private isClosing = false;

  constructor(
    private readonly options: WebhookSenderOptions,
    private readonly host: Host,
  ) {
    const { connectionsPerOrigin, connectionsInAll = MAX_CONNECTIONS } = options;
    this.pool = new ConnectionPool({ connectionsPerOrigin, connectionsInAll }, host.clock);
  }

  send(attempt: Attempt, done: Done): void {
    const now = this.host.clock.now();
    const { startBy } = attempt;
    const giveUp = (reason: string): void => this.report(done, { type: 'NotTried', reason });
    if (this.isClosing || now > startBy) {
      giveUp(this.isClosing ? SHUTTING_DOWN : TOO_LATE);
      return;
    }
    const address = this.requests.addressOf(attempt.delivery.target.url);
    if (address === undefined) {
      this.report(done, badUrl(now));
      return;
    }
    this.pool.borrow(address.origin, {
      startBy,
      start: (connection) => this.start(attempt, address, startBy - now, connection, done),
      giveUp,
    });
  }

  async close(graceMs: number): Promise<void> {
    this.isClosing = true;
    this.pool.giveUpWaiting(SHUTTING_DOWN);
    if (this.underWay.first !== undefined) {
      await within(this.host.clock, graceMs, this.drained.promise);
    }
    for (let exchange = this.underWay.first; exchange; exchange = this.underWay.first) {
      exchange.abandon(SHUTTING_DOWN);
    }
    this.pool.closeIdle();
  }

  private start(
    attempt: Attempt,
    address: Address,
    windowMs: number,
    connection: Connection,
    done: Done,
  ): void {
    const { clock } = this.host;
    const request = this.requestFor(attempt, address);
    if (typeof request === 'string') {
      this.pool.release(connection);
      this.report(done, { type: 'NotTried', reason: request });
      return;
    }
    const exchange: Exchange = new Exchange(attempt, request, connection, clock, (outcome) => {
      this.underWay.leave(place);
      this.pool.release(connection);
      this.report(done, outcome);
      if (this.isClosing && this.underWay.first === undefined) this.drained.resolve();
    });
    const place = this.underWay.join(exchange);
    exchange.begin(windowMs);
  }

  /** The request, signed only now so that it does not age in the line, or why there is none. */
  private requestFor(attempt: Attempt, address: Address): Dispatcher.DispatchOptions | string {
    const now = this.host.clock.now();
    if (now > attempt.startBy) return TOO_LATE;
    try {
      const secrets = this.options.signingSecretsOf(attempt.caller);
      if (secrets.length === 0) return 'the caller has no signing secret here';
      return this.requests.build(attempt, address, secrets, now);
    } catch (error) {
      this.host.fail(error);
      return 'the request could not be built';
    }
  }

  /** Undici would swallow what `done` throws, and the attempt's result with it. */
  private report(done: Done, outcome: SendOutcome): void {
    try {
      done(outcome);
    } catch (error) {
      this.host.fail(error);
    }
  }
}

function badUrl(now: number): SendOutcome {
  const error = 'the callback URL is not a valid http or https URL';
  return {
    type: 'Tried',
    result: { startedAt: now, durationMs: 0, statusCode: null, error, response: NO_RESPONSE },
    retryAfterMs: null,
  };
}
