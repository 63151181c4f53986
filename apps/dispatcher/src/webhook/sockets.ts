import { X509Certificate } from 'node:crypto';
import { connect as connectTcp, isIP, type LookupFunction, type Socket } from 'node:net';
import {
  connect as connectTls,
  createSecureContext,
  rootCertificates,
  type SecureContext,
} from 'node:tls';
import type { CertificateSecret } from '@tocsin/domain';
import { OperatorError } from '@tocsin/system';

/** Node's default gives up on a name's first address after 250 ms, too soon across an ocean. */
const NEXT_ADDRESS_AFTER_MS = 1000;

/** Keeps a NAT from forgetting a connection whose receiver works for minutes. */
const TCP_KEEP_ALIVE_MS = 30_000;

const READ_BUFFER_BYTES = 64 * 1024;

const NO_CERTIFICATE = {};

export interface Endpoint {
  /** What the certificate must be for. It is never looked up. */
  readonly host: string;
  /** The only addresses that may be tried, in order. There is at least one. */
  readonly addresses: readonly string[];
  readonly port: number;
  readonly isSecure: boolean;
  readonly tlsSession: Buffer | undefined;
  readonly certificate?: CertificateSecret | undefined;
  /** A socket that already leads to the host, through a proxy. TLS is then spoken over it. */
  readonly tunnel?: Socket;
  /** Gets what comes, as the first bytes of a buffer that is then used again. */
  readonly onData: (bytes: Buffer, length: number) => void;
}

/** Starts a socket, which emits `connect` (`secureConnect` over TLS) or `error`. */
export type Connect = (endpoint: Endpoint) => Socket;

/** @param ca Certificates in PEM, trusted besides Node's own. */
export function connectorTrusting(ca: string | undefined): Connect {
  if (ca !== undefined) checkCertificate(ca);
  // Loading the authorities takes milliseconds, so it is done once for all connections.
  const contexts = new WeakMap<object, SecureContext>();
  const contextFor = (certificate: Partial<CertificateSecret> = NO_CERTIFICATE): SecureContext => {
    const { cert, key } = certificate;
    const context =
      contexts.get(certificate) ??
      createSecureContext({
        cert,
        key,
        ...(ca !== undefined && { ca: [...rootCertificates, ca] }),
      });
    contexts.set(certificate, context);
    return context;
  };
  const buffer = Buffer.alloc(READ_BUFFER_BYTES);
  return ({ host, addresses, port, isSecure, tlsSession, certificate, tunnel, onData }) => {
    const callback = (length: number): boolean => {
      onData(buffer, length);
      return true;
    };
    const options = {
      host,
      port,
      onread: { buffer, callback },
      lookup: answerWith(addresses),
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_AFTER_MS,
    };
    const socket = isSecure
      ? connectTls({
          ...options,
          socket: tunnel,
          secureContext: contextFor(certificate),
          servername: isIP(host) === 0 ? host.replace(/\.$/, '') : undefined,
          session: tlsSession,
          rejectUnauthorized: true,
          ALPNProtocols: ['http/1.1'],
        })
      : connectTcp(options);
    // Node has no `onread` for a socket that lies over another.
    if (tunnel) socket.on('data', (bytes: Buffer) => onData(bytes, bytes.length));
    return tuned(socket);
  };
}

export function tuned(socket: Socket): Socket {
  return socket.setNoDelay(true).setKeepAlive(true, TCP_KEEP_ALIVE_MS);
}

function answerWith(addresses: readonly string[]): LookupFunction {
  const all = addresses.map((address) => ({ address, family: isIP(address) }));
  // Node expects a look-up to take a turn: a TLS socket is not fully set up before then.
  return (_host, _options, callback) => process.nextTick(callback, null, all);
}

/** OpenSSL skips what it cannot read, and the mistake would show only as failed deliveries. */
function checkCertificate(ca: string): void {
  try {
    new X509Certificate(ca);
  } catch {
    throw new OperatorError('Expected the CA for webhooks to be certificates in PEM, found none');
  }
}
