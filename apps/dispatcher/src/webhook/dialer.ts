import { connect as connectTcp, isIP, type Socket } from 'node:net';
import { connect as connectTls, createSecureContext, type SecureContext } from 'node:tls';

/** Node's default gives up on a name's first address after 250 ms, too soon across an ocean. */
const NEXT_ADDRESS_AFTER_MS = 1000;

/** Keeps a NAT from forgetting a connection whose receiver works for minutes. */
const TCP_KEEP_ALIVE_MS = 30_000;

/** Loading the authorities takes milliseconds, so it is done once for all connections. */
let secureContext: SecureContext | undefined;

/** Opens sockets to one origin. It sets no time limit, since each attempt has its own. */
export class Dialer {
  private readonly host: string;
  private readonly port: number;
  private readonly isSecure: boolean;
  private tlsSession: Buffer | undefined;

  constructor(readonly origin: string) {
    const { protocol, hostname, port } = new URL(origin);
    this.isSecure = protocol === 'https:';
    this.host = hostname.replace(/^\[|\]$/g, '');
    this.port = port === '' ? (this.isSecure ? 443 : 80) : Number(port);
  }

  /** Calls back once, when the socket is ready for a request or has failed. */
  dial(settled: (error?: Error) => void): Socket {
    const socket = this.open().setNoDelay(true).setKeepAlive(true, TCP_KEEP_ALIVE_MS);
    let isSettled = false;
    const settle = (error?: Error): void => {
      if (isSettled) return;
      isSettled = true;
      settled(error);
    };
    return socket.once(this.isSecure ? 'secureConnect' : 'connect', settle).on('error', settle);
  }

  private open(): Socket {
    const { host, port } = this;
    const options = { host, port, autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_AFTER_MS };
    if (!this.isSecure) return connectTcp(options);
    return connectTls({
      ...options,
      secureContext: (secureContext ??= createSecureContext()),
      servername: isIP(host) === 0 ? host : undefined,
      session: this.tlsSession,
      rejectUnauthorized: true,
      ALPNProtocols: ['http/1.1'],
    }).on('session', (session: Buffer) => (this.tlsSession = session));
  }
}
