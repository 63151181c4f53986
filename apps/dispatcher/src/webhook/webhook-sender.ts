import { refusalOfUrl } from '@tocsin/destinations';
import type { CallerSettings, OAuthSecret, Webhook } from '@tocsin/domain';
import { deferred, type Host, within } from '@tocsin/system';
import { type CallerDirectory, openTarget } from '../caller-directory';
import { CatchUps } from '../catch-ups';
import { LinkedQueue } from '../linked-queue';
import {
  failure,
  notTried,
  SEALED_HEADER,
  SETTINGS_CHANGED,
  SETTINGS_UNREAD,
  SHUTTING_DOWN,
  TOO_LATE,
  UNKNOWN_CALLER,
} from '../outcomes';
import type { Attempt, Sender, SendOutcome } from '../sender';
import type { Connection } from './connection';
import { ConnectionPool } from './connection-pool';
import { Dialer, type Line } from './dialer';
import { Exchange } from './exchange';
import { NameCache, type Resolve } from './name-cache';
import { proxyAt, ProxyDialer } from './proxy';
import { type Address, RequestBuilder } from './request-builder';
import { type Connect, connectorTrusting } from './sockets';
import { type NameSources, SystemResolver } from './system-resolver';
import { ourFault, requestToken, theirFault, type TokenOutcome } from './token-request';

/** Sockets to all receivers together. It leaves file descriptors for the log and the store. */
export const MAX_CONNECTIONS = 4096;

export interface WebhookSenderOptions {
  /** It is asked at every attempt, so a change takes effect at once. */
  readonly callers: CallerDirectory;
  /** Certificates in PEM, trusted besides Node's own. */
  readonly ca?: string;
  /** The URL of an HTTP proxy. */
  readonly proxy?: string;
  /** `MAX_CONNECTIONS` by default. */
  readonly connectionsInAll?: number;
  /** These stand in for the network in tests. */
  readonly nameSources?: NameSources;
  readonly resolve?: Resolve;
  readonly connect?: Connect;
}

interface PendingSend {
  readonly attempt: Attempt<Webhook>;
  readonly done: (outcome: SendOutcome) => void;
  /** Until then a refusal is not final: the API may have heard of a change that we have not. */
  hasCaughtUp: boolean;
}

/** Makes attempts over HTTP. `done` can be called before `send` returns. */
export class WebhookSender implements Sender<Webhook> {
  private readonly callers: CallerDirectory;
  private readonly catchUps: CatchUps;
  private readonly resolver: SystemResolver;
  private readonly requests: RequestBuilder;
  private readonly dialerFor: (line: Line) => Dialer;
  private readonly pool: ConnectionPool;
  private readonly underWay = new LinkedQueue<Exchange>();
  private readonly drained = deferred();
  private isClosing = false;

  constructor(
    options: WebhookSenderOptions,
    private readonly host: Host,
  ) {
    const { clock } = host;
    const { callers, connectionsInAll = MAX_CONNECTIONS } = options;
    this.callers = callers;
    this.catchUps = new CatchUps(callers, host);
    this.resolver = new SystemResolver(clock, options.nameSources);
    const names = new NameCache(options.resolve ?? this.resolver.resolve, clock);
    const connect = options.connect ?? connectorTrusting(options.ca);
    const areNameServersDown = (): boolean => this.resolver.areServersDown;
    const network = { callers, names, areNameServersDown, connect };
    const proxy = options.proxy === undefined ? undefined : proxyAt(options.proxy);
    this.requests = new RequestBuilder(proxy);
    this.dialerFor = (line) =>
      proxy ? new ProxyDialer(line, network, proxy, clock) : new Dialer(line, network);
    this.pool = new ConnectionPool(connectionsInAll, this.dialerFor, clock);
  }

  /** A token URL passes the same allow-list and address guard as a callback. It never rejects. */
  readonly requestToken = async (caller: string, client: OAuthSecret): Promise<TokenOutcome> => {
    const refusalOf = () => {
      const settings = this.callers.caller(caller);
      const refusal = settings && refusalOfUrl(client.tokenUrl, settings);
      return settings ? refusal && theirFault(refusal.detail) : ourFault(UNKNOWN_CALLER);
    };
    if (refusalOf() && !(await this.catchUps.next())) return ourFault(SETTINGS_UNREAD);
    const [refusal, address] = [refusalOf(), this.requests.addressOf(client.tokenUrl)];
    if (refusal || !address) return refusal ?? theirFault('the token URL is not valid');
    const dialer = this.dialerFor({ caller, origin: address.origin });
    return requestToken(client, address, dialer, this.host.clock);
  };

  send(attempt: Attempt<Webhook>, done: (outcome: SendOutcome) => void): void {
    this.admit({ attempt, done, hasCaughtUp: false });
  }

  async close(graceMs: number): Promise<void> {
    this.isClosing = true;
    this.catchUps.giveUp();
    this.pool.giveUpWaiting(SHUTTING_DOWN);
    if (this.underWay.first !== undefined) {
      await within(this.host.clock, graceMs, this.drained.promise);
    }
    for (let exchange = this.underWay.first; exchange; exchange = this.underWay.first) {
      exchange.abandon(SHUTTING_DOWN);
    }
    this.pool.closeIdle();
    this.resolver.close();
  }

  private admit(pending: PendingSend): void {
    const { caller, startBy, delivery } = pending.attempt;
    const now = this.host.clock.now();
    if (this.isClosing || now > startBy) {
      this.giveUp(pending, this.isClosing ? SHUTTING_DOWN : TOO_LATE);
      return;
    }
    const address = this.requests.addressOf(delivery.target.url);
    if (address === undefined) {
      this.report(pending, failure(now, 'the callback URL is not a valid http or https URL'));
      return;
    }
    const settings = this.callers.caller(caller);
    if (settings === undefined) {
      this.refuse(pending, notTried(UNKNOWN_CALLER));
      return;
    }
    const refusal = refusalOfUrl(delivery.target.url, settings);
    if (refusal !== undefined) {
      this.refuse(pending, failure(now, refusal.detail));
      return;
    }
    const certificate = pending.attempt.proof?.certificate;
    this.pool.borrow(
      { caller, origin: address.origin, certificate },
      {
        startBy,
        start: (connection) => {
          const request = this.requestFor(pending.attempt, address, settings);
          if (typeof request === 'string') {
            this.start(pending, request, startBy - now, connection);
          } else {
            this.pool.release(connection);
            this.report(pending, request);
          }
        },
        giveUp: (reason) => this.giveUp(pending, reason),
      },
    );
  }

  private refuse(pending: PendingSend, outcome: SendOutcome): void {
    if (pending.hasCaughtUp) {
      this.report(pending, outcome);
    } else if (this.isClosing) {
      this.giveUp(pending, SHUTTING_DOWN);
    } else {
      this.catchUps.after((hasCaughtUp) => {
        pending.hasCaughtUp = hasCaughtUp;
        if (hasCaughtUp || this.isClosing) this.admit(pending);
        else this.giveUp(pending, SETTINGS_UNREAD);
      });
    }
  }

  private start(
    pending: PendingSend,
    request: string,
    windowMs: number,
    connection: Connection,
  ): void {
    const { attempt } = pending;
    const { clock } = this.host;
    const exchange: Exchange = new Exchange(attempt, request, connection, clock, (outcome) => {
      this.underWay.leave(node);
      this.pool.release(connection);
      if (exchange.isRefused) this.refuse(pending, outcome);
      else this.report(pending, outcome);
      if (this.isClosing && this.underWay.first === undefined) this.drained.resolve();
    });
    const node = this.underWay.join(exchange);
    connection.severIfUnfit();
    exchange.begin(windowMs);
  }

  /** The request, or the outcome if there is none. It is signed only now, so that its timestamp is fresh. */
  private requestFor(
    attempt: Attempt<Webhook>,
    address: Address,
    admittedBy: CallerSettings,
  ): string | SendOutcome {
    const now = this.host.clock.now();
    if (now > attempt.startBy) return notTried(TOO_LATE);
    try {
      if (!this.isStillAllowed(attempt, admittedBy)) return notTried(SETTINGS_CHANGED);
      const secrets = this.callers.signingSecrets(attempt.caller);
      if (secrets.length === 0) return notTried('the caller has no signing secret here');
      const headers = openTarget(this.callers, attempt)?.headers;
      if (headers === undefined) return notTried(SEALED_HEADER);
      const request = this.requests.build(attempt, address, headers, secrets, now);
      return request ?? failure(now, 'a header of the request is not valid HTTP');
    } catch (error) {
      this.host.fail(error);
      return notTried('the request could not be built');
    }
  }

  private isStillAllowed(
    { caller, delivery, proof }: Attempt<Webhook>,
    admittedBy: CallerSettings,
  ): boolean {
    if (proof && !proof.isCurrent()) return false;
    const settings = this.callers.caller(caller);
    if (settings === admittedBy) return true;
    return settings !== undefined && refusalOfUrl(delivery.target.url, settings) === undefined;
  }

  private giveUp(pending: PendingSend, reason: string): void {
    this.report(pending, notTried(reason));
  }

  /** What `done` throws is a bug of ours, and must not pass for a fault of the connection. */
  private report({ done }: PendingSend, outcome: SendOutcome): void {
    try {
      done(outcome);
    } catch (error) {
      this.host.fail(error);
    }
  }
}
