import { request } from 'node:http';
import { connect, isIP, isIPv6, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { type Zone, zoneOf } from '@tocsin/destinations';
import { type Clock, within } from '@tocsin/system';
import { AddressRefused, Dialer, type Line, type Network, type SocketListener } from './dialer';
import { faultWith, isSuccess, proxyCodeOf } from './failures';
import { tuned } from './sockets';

/** Behind a proxy, names often cannot be looked up at all. */
const LOOK_UP_WITHIN_MS = 1000;

export interface Proxy {
  readonly host: string;
  readonly port: number;
  /** The value of `Proxy-Authorization`, if its URL has a user name. */
  readonly authorization: string | undefined;
}

export function proxyAt(text: string): Proxy {
  const url = new URL(text);
  const host = url.hostname.replace(/^\[|\]$/g, '');
  return { host, port: Number(url.port || 80), authorization: basicCredentialsIn(url) };
}

export function basicCredentialsIn({ username, password }: URL): string | undefined {
  if (username === '' && password === '') return undefined;
  return `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString('base64')}`;
}

/**
 * Opens sockets through an HTTP proxy: a tunnel for https, and a plain socket to the proxy for http.
 * The proxy looks the host's name up for itself, so the address guard can judge only what a look-up
 * from here shows.
 */
export class ProxyDialer extends Dialer {
  override readonly isProxied = true;

  constructor(
    line: Line,
    network: Network,
    private readonly proxy: Proxy,
    private readonly clock: Clock,
  ) {
    super(line, network);
  }

  /** The proxy may choose any of them, so it rejects if one is refused. There may be none. */
  override async vettedAddresses(): Promise<readonly string[]> {
    const { clock, host, network } = this;
    const lookUp = () =>
      within(
        clock,
        LOOK_UP_WITHIN_MS,
        network.names.addressesOf(host).catch(() => []),
      );
    const addresses = isIP(host) === 0 ? ((await lookUp()) ?? []) : [host];
    const refusal = this.refusalOf(furthestZoneOf(addresses));
    if (refusal) throw new AddressRefused(refusal);
    return addresses;
  }

  override dial(addresses: readonly string[], listener: SocketListener): Socket {
    const { onConnected, onData, onTunnel } = listener;
    const socket = tuned(connect(this.proxy.port, this.proxy.host));
    const onReady = (): void => onConnected(furthestZoneOf(addresses));
    if (!this.isSecure) {
      return socket
        .on('data', (bytes: Buffer) => onData(bytes, bytes.length))
        .once('connect', onReady);
    }

    const { authorization } = this.proxy;
    const authority = `${isIPv6(this.host) ? `[${this.host}]` : this.host}:${this.port}`;
    const headers = {
      host: authority,
      ...(authorization && { 'proxy-authorization': authorization }),
    };
    request({ method: 'CONNECT', path: authority, headers, createConnection: () => socket })
      .once('connect', ({ statusCode = 0 }) => {
        if (isSuccess(statusCode))
          onTunnel(this.connect({ addresses, onData, tunnel: socket }, onReady));
        else socket.destroy(faultWith(proxyCodeOf(statusCode)));
      })
      .on('error', (error) => socket.destroy(error))
      .end();
    return socket;
  }
}

/** The zone that needs the widest reach. */
function furthestZoneOf(addresses: readonly string[]): Zone {
  const zones = addresses.map(zoneOf);
  return (
    (['forbidden', 'private', 'loopback'] as const).find((zone) => zones.includes(zone)) ?? 'public'
  );
}
