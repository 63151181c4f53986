import { isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { codeOf } from '@tocsin/system';

/** This host has run out of something. `EBUSY` is a name look-up that got no file descriptor. */
const LOCAL_CODES = new Set([
  'EMFILE',
  'ENFILE',
  'ENOBUFS',
  'ENOMEM',
  'EADDRNOTAVAIL',
  'EADDRINUSE',
  'EAI_MEMORY',
  'EBUSY',
]);

/** What connecting to an IPv6 address gives on a host that has none itself. */
const NO_IPV6_CODES = new Set(['EADDRNOTAVAIL', 'EAFNOSUPPORT']);
const NO_IPV6 = 'NO_IPV6';

/** Our own name servers do not answer, so a failed look-up says nothing about the name. */
export const NO_NAME_SERVER = 'NO_NAME_SERVER';
export const NO_NAME_SERVER_REASON = "the dispatcher's name servers do not answer";

export const CLOSED_EARLY = 'CLOSED_EARLY';
export const NOT_HTTP = 'NOT_HTTP';

/** The proxy is the operator's, so these two are no fault of a receiver's. */
export const NO_PROXY = 'NO_PROXY';
export const NO_PROXY_REASON = 'the webhook proxy cannot be reached';
export const PROXY_WANTS_PASSWORD = 407;
export const PROXY_PASSWORD_REASON = "the webhook proxy refuses the dispatcher's password";

export const proxyCodeOf = (statusCode: number): string => `PROXY_${statusCode}`;

export const faultWith = (code: string): Error => Object.assign(new Error(code), { code });

const RESET_CODES = new Set(['ECONNRESET', 'EPIPE', CLOSED_EARLY]);

const WORDS: Readonly<Record<string, string>> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was reset before an answer came',
  EPIPE: 'the connection was closed while the request was being sent',
  [CLOSED_EARLY]: 'the connection was closed before an answer came',
  ETIMEDOUT: 'the connection timed out',
  EHOSTUNREACH: 'the host is unreachable',
  ENETUNREACH: 'the network is unreachable',
  [NO_IPV6]: 'the host has only IPv6 addresses, and the dispatcher has no IPv6',
  ENOTFOUND: 'the host name was not found',
  EAI_AGAIN: 'the host name could not be looked up',
  [NOT_HTTP]: 'the answer is not valid HTTP',
  CERT_HAS_EXPIRED: 'the TLS certificate has expired',
  DEPTH_ZERO_SELF_SIGNED_CERT: 'the TLS certificate is self-signed',
  ERR_TLS_CERT_ALTNAME_INVALID: 'the TLS certificate is for another host',
  ERR_SSL_WRONG_VERSION_NUMBER: 'the receiver does not speak TLS on this port',
};

/** What precedes an alert's name in a code differs between versions of OpenSSL. */
const TLS_ALERT = /^ERR_SSL_.*?(?:ALERT|TLSV1(?!.*ALERT))_(\w+)$/;

const CERTIFICATE_REFUSED = 'the receiver refuses the client certificate';

/** An alert is the receiver's refusal, so the certificate that it speaks of is ours. */
const ALERT_WORDS: Readonly<Record<string, string>> = {
  CERTIFICATE_REQUIRED: 'the receiver wants a client certificate',
  // TLS 1.2 has no alert for a missing certificate, and servers send one of these two.
  HANDSHAKE_FAILURE:
    'the receiver refused the TLS handshake: it wants a client certificate, or shares no cipher with the dispatcher',
  BAD_CERTIFICATE: 'the receiver wants a client certificate, and got none that it accepts',
  UNKNOWN_CA: `${CERTIFICATE_REFUSED}: it does not trust the issuer`,
  CERTIFICATE_EXPIRED: `${CERTIFICATE_REFUSED}: it has expired`,
  CERTIFICATE_REVOKED: `${CERTIFICATE_REFUSED}: it has been revoked`,
  CERTIFICATE_UNKNOWN: CERTIFICATE_REFUSED,
  UNSUPPORTED_CERTIFICATE: CERTIFICATE_REFUSED,
  PROTOCOL_VERSION: 'the receiver speaks neither TLS 1.2 nor TLS 1.3',
  UNRECOGNIZED_NAME: 'the receiver does not serve this host name over TLS',
  NO_APPLICATION_PROTOCOL: 'the receiver does not speak HTTP/1.1',
};

/** In words, if the fault is ours and not the receiver's. */
export function localFaultOf(code: string): string | undefined {
  if (code === NO_NAME_SERVER) return NO_NAME_SERVER_REASON;
  if (code === NO_PROXY) return NO_PROXY_REASON;
  if (code === proxyCodeOf(PROXY_WANTS_PASSWORD)) return PROXY_PASSWORD_REASON;
  return LOCAL_CODES.has(code) ? `this host is short of a resource (${code})` : undefined;
}

export const isReset = (code: string): boolean => RESET_CODES.has(code);

/**
 * A name with several addresses fails with an error for each. Those of IPv6 come last, since on a
 * host without IPv6 they say nothing about the receiver.
 */
export function faultCodeOf(error: Error): string {
  const causes: unknown[] = 'errors' in error && Array.isArray(error.errors) ? error.errors : [];
  const cause = causes.find((each) => !isAboutIPv6(each)) ?? causes[0] ?? error;
  const code = codeOf(cause) ?? error.name;
  return isAboutIPv6(cause) && NO_IPV6_CODES.has(code) && !hasIPv6() ? NO_IPV6 : code;
}

function isAboutIPv6(error: unknown): boolean {
  return isIPv6((error as { address?: string }).address ?? '');
}

/** A host with IPv6 gives the same error when it has run out of ports, which will pass. */
function hasIPv6(): boolean {
  return Object.values(networkInterfaces())
    .flat()
    .some((each) => each?.family === 'IPv6' && !each.internal && each.scopeid === 0);
}

/** Built from the code alone: an error's message can quote the URL, a header or the answer. */
export function describeFault(code: string): string {
  const words = WORDS[code];
  if (words !== undefined) return words;
  if (code.startsWith('PROXY_'))
    return `the proxy answered ${code.slice('PROXY_'.length)} when asked for a tunnel`;
  const alert = TLS_ALERT.exec(code)?.[1];
  if (alert !== undefined)
    return ALERT_WORDS[alert] ?? `the receiver refused the TLS connection (${code})`;
  if (/CERT|UNABLE_TO_/.test(code)) return `the TLS certificate is not trusted (${code})`;
  if (/SSL|TLS|^EPROTO$/.test(code)) return `the TLS handshake failed (${code})`;
  return `the request failed (${code})`;
}

export const isSuccess = (statusCode: number): boolean => statusCode >= 200 && statusCode < 300;

export function describeStatus(statusCode: number): string {
  const isRedirect = statusCode >= 300 && statusCode < 400;
  return `the receiver answered ${statusCode}${isRedirect ? '; redirects are not followed' : ''}`;
}
