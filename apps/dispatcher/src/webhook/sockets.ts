import { X509Certificate } from 'node:crypto';
import { connect as connectTcp, isIP, type LookupFunction, type Socket } from 'node:net';
import {
  connect as connectTls,
  createSecureContext,
  rootCertificates,
  type SecureContext,
} from 'node:tls';
import { OperatorError } from '@tocsin/system';

/** Node's default gives up on a name's first address after 250 ms, too soon across an ocean. */
const NEXT_ADDRESS_AFTER_MS = 1000;

/** Keeps a NAT from forgetting a connection whose receiver works for minutes. */
const TCP_KEEP_ALIVE_MS = 30_000;

const READ_BUFFER_BYTES = 64 * 1024;

export interface Endpoint {
  /** What the certificate must be for. It is never looked up. */
  readonly host: string;
  /** The only addresses that may be tried, in order. There is at least one. */
  readonly addresses: readonly string[];
  readonly port: number;
  readonly isSecure: boolean;
  readonly tlsSession: Buffer | undefined;
  /** Gets what comes, as the first bytes of a buffer that is then used again. */
  readonly onData: (bytes: Buffer, length: number) => void;
}

/** Starts a socket, which emits `connect` (`secureConnect` over TLS) or `error`. */
export type Connect = (endpoint: Endpoint) => Socket;

/** @param ca Certificates in PEM, trusted besides Node's own. */
export function connectorTrusting(ca: string | undefined): Connect {
  if (ca !== undefined) checkCertificate(ca);
  // Loading the authorities takes milliseconds, so it is done once for all connections.
  let secureContext: SecureContext | undefined;
  const buffer = Buffer.alloc(READ_BUFFER_BYTES);
  return ({ host, addresses, port, isSecure, tlsSession, onData }) => {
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
          secureContext: (secureContext ??= createSecureContext(
            ca === undefined ? {} : { ca: [...rootCertificates, ca] },
          )),
          servername: isIP(host) === 0 ? host.replace(/\.$/, '') : undefined,
          session: tlsSession,
          rejectUnauthorized: true,
          ALPNProtocols: ['http/1.1'],
        })
      : connectTcp(options);
    return socket.setNoDelay(true).setKeepAlive(true, TCP_KEEP_ALIVE_MS);
  };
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
