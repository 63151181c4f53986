import { isIP, type Socket } from 'node:net';
import { type Refusal, refusalOfZone, type Zone, zoneOf } from '@tocsin/destinations';
import type { CertificateSecret } from '@tocsin/domain';
import type { CallerDirectory } from '../caller-directory';
import type { NameCache } from './name-cache';
import type { Connect, Endpoint } from './sockets';

/** What all dialers share. */
export interface Network {
  readonly callers: Pick<CallerDirectory, 'caller'>;
  readonly names: NameCache;
  readonly areNameServersDown: () => boolean;
  readonly connect: Connect;
}

export interface SocketListener extends Pick<Endpoint, 'onData'> {
  /** A request can be written now, to a peer in this zone. */
  readonly onConnected: (zone: Zone) => void;
  /** This socket takes the place of the one that was dialled, and lies over it. */
  readonly onTunnel: (socket: Socket) => void;
}

/** Whose sockets they are, and where they lead. Callers differ in reach, so they never share one. */
export interface Line {
  readonly caller: string;
  readonly origin: string;
  readonly certificate?: CertificateSecret | undefined;
}

/** The caller may not reach the address. The message is safe to show to it. */
export class AddressRefused extends Error {
  constructor({ detail }: Refusal) {
    super(detail);
  }
}

/**
 * Opens one caller's sockets to one origin, at addresses that the caller may reach. It sets no time
 * limit, since each attempt has its own.
 */
export class Dialer {
  readonly isProxied: boolean = false;
  protected readonly host: string;
  protected readonly port: number;
  protected readonly isSecure: boolean;
  private tlsSession: Buffer | undefined;

  constructor(
    readonly line: Line,
    protected readonly network: Network,
  ) {
    const { protocol, hostname, port } = new URL(line.origin);
    this.isSecure = protocol === 'https:';
    this.host = hostname.replace(/^\[|\]$/g, '');
    this.port = port === '' ? (this.isSecure ? 443 : 80) : Number(port);
  }

  get areNameServersDown(): boolean {
    return this.network.areNameServersDown();
  }

  /** By the caller's settings of this moment. */
  refusalOf(zone: Zone): Refusal | undefined {
    return refusalOfZone(zone, this.network.callers.caller(this.line.caller)?.reach ?? 'public');
  }

  /** Those of the host's addresses that the caller may reach. It rejects if there is none. */
  async vettedAddresses(): Promise<readonly string[]> {
    const { host, network } = this;
    const addresses = isIP(host) === 0 ? await network.names.addressesOf(host) : [host];
    const refusals = addresses.map((address) => this.refusalOf(zoneOf(address)));
    const vetted = addresses.filter((_address, index) => refusals[index] === undefined);
    const [refusal] = refusals;
    if (vetted.length === 0 && refusal !== undefined) throw new AddressRefused(refusal);
    return vetted;
  }

  /** A failure is the socket's `error` event. */
  dial(addresses: readonly string[], { onConnected, onData }: SocketListener): Socket {
    const socket = this.connect({ addresses, onData }, () => {
      // A socket that is already reset has no peer, and must fail as a reset, not as a refusal.
      const zone = zoneOf(socket.remoteAddress ?? addresses[0] ?? '');
      const refusal = this.refusalOf(zone);
      if (refusal === undefined) onConnected(zone);
      else socket.destroy(new AddressRefused(refusal));
    });
    return socket;
  }

  protected connect(
    parts: Pick<Endpoint, 'addresses' | 'onData' | 'tunnel'>,
    onReady: () => void,
  ): Socket {
    const { host, port, isSecure, tlsSession } = this;
    const { certificate } = this.line;
    const socket = this.network.connect({
      host,
      port,
      isSecure,
      tlsSession,
      certificate,
      ...parts,
    });
    if (isSecure) socket.on('session', (session: Buffer) => (this.tlsSession = session));
    return socket.once(isSecure ? 'secureConnect' : 'connect', onReady);
  }
}
