import { escape } from 'node:querystring';
import { formatInstant } from '@tocsin/contracts/time';
import type { Header, PayloadType, Webhook } from '@tocsin/domain';
import type { Attempt } from '../sender';
import { basicCredentialsIn, type Proxy } from './proxy';
import { Signer } from './signer';

/** A callback URL, taken apart. */
export interface Address {
  readonly origin: string;
  /** What follows the method in a request, up to the first header that can differ. */
  readonly opening: string;
  /** The Basic credentials, if the URL has a user name or a password. */
  readonly authorization: string | undefined;
}

const MAX_CACHED_ADDRESSES = 1000;
const MAX_CACHED_SECRETS = 10_000;

export const USER_AGENT = 'Tocsin';

const CONTENT_TYPES: Record<PayloadType, string> = {
  json: 'application/json',
  text: 'text/plain; charset=utf-8',
  binary: 'application/octet-stream',
};

/** Headers that frame the request or vouch for it. The API refuses them, and this makes sure. */
const RESERVED_HEADER =
  /^(?:host|content-length|transfer-encoding|connection|keep-alive|upgrade|expect|te|trailer|proxy-(?:authenticate|authorization|connection)|(?:x-trigger|x-schedule|webhook)-.*)$/;

/** All but printable ASCII, the sign that escapes it, and the spaces that HTTP trims from a value. */
const UNFIT_FOR_HEADER = /[^ -~]+|%|^ | $/g;

const FROM_QUERY = /^[^?#]*(\?.*)$/s;

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t -~\x80-\xff]*$/;

/** These state a length even when they have no body. */
const METHODS_WITH_BODY = ['POST', 'PUT', 'PATCH'];

/** Turns attempts into signed requests. */
export class RequestBuilder {
  private readonly addresses = new Map<string, Address>();
  private readonly signers = new Map<string, Signer>();

  constructor(private readonly proxy?: Proxy) {}

  /** Undefined unless it is an http or https URL. */
  addressOf(url: string): Address | undefined {
    const known = this.addresses.get(url);
    if (known !== undefined) return known;
    const address = parseAddress(url, this.proxy);
    return address && remember(this.addresses, MAX_CACHED_ADDRESSES, url, address);
  }

  /** The whole request, with a character for each byte. Undefined if HTTP cannot carry a header. */
  build(
    attempt: Attempt<Webhook>,
    address: Address,
    openedHeaders: readonly Header[],
    secrets: readonly string[],
    now: number,
  ): string | undefined {
    const { triggerId, scheduleName, delivery } = attempt;
    const body = bodyOf(attempt);
    const timestamp = String(Math.floor(now / 1000));

    const { method } = delivery.target;
    let head = method + address.opening;
    let contentType = body === null ? undefined : CONTENT_TYPES[delivery.payloadType];
    let userAgent: string | undefined = USER_AGENT;
    let { authorization } = address;
    let { traceparent, tracestate } = attempt;
    for (const { name, value } of withProof(openedHeaders, attempt)) {
      const lowerName = name.toLowerCase();
      if (RESERVED_HEADER.test(lowerName)) continue;
      if (lowerName === 'content-type') contentType = undefined;
      else if (lowerName === 'user-agent') userAgent = undefined;
      else if (lowerName === 'authorization') authorization = undefined;
      else if (lowerName === 'traceparent') traceparent = null;
      else if (lowerName === 'tracestate') tracestate = null;
      if (!HEADER_NAME.test(name) || !HEADER_VALUE.test(value)) return undefined;
      head += `${name}: ${value}\r\n`;
    }
    if (contentType !== undefined) head += `Content-Type: ${contentType}\r\n`;
    if (userAgent !== undefined) head += `User-Agent: ${userAgent}\r\n`;
    if (authorization !== undefined) head += `Authorization: ${authorization}\r\n`;
    if (traceparent !== null) {
      if (!HEADER_VALUE.test(traceparent + (tracestate ?? ''))) return undefined;
      head += `traceparent: ${traceparent}\r\n`;
      if (tracestate !== null) head += `tracestate: ${tracestate}\r\n`;
    }
    head += `X-Trigger-Id: ${triggerId}\r\nX-Trigger-Attempt: ${attempt.attempt}\r\n`;
    head += `X-Trigger-Scheduled-At: ${formatInstant(attempt.scheduledAt)}\r\n`;
    if (attempt.key !== null) head += `X-Trigger-Key: ${headerTextOf(attempt.key)}\r\n`;
    if (scheduleName !== null) head += `X-Schedule-Name: ${headerTextOf(scheduleName)}\r\n`;
    head += `webhook-id: ${triggerId}\r\nwebhook-timestamp: ${timestamp}\r\n`;
    head += `webhook-signature: ${this.sign(`${triggerId}.${timestamp}.${body ?? ''}`, secrets)}\r\n`;
    if (body || METHODS_WITH_BODY.includes(method))
      head += `content-length: ${body?.length ?? 0}\r\n`;
    return `${head}\r\n${body ?? ''}`;
  }

  /** Standard Webhooks: one signature for each secret, so that either verifies during a rotation. */
  private sign(message: string, secrets: readonly string[]): string {
    let signatures = '';
    for (const secret of secrets) {
      const signature = this.signerOf(secret).sign(message);
      signatures += `${signatures === '' ? '' : ' '}v1,${signature}`;
    }
    return signatures;
  }

  private signerOf(secret: string): Signer {
    const known = this.signers.get(secret);
    if (known !== undefined) return known;
    const signer = new Signer(Buffer.from(secret.replace(/^whsec_/, ''), 'base64'));
    return remember(this.signers, MAX_CACHED_SECRETS, secret, signer);
  }
}

/** A credential's headers replace those of the same names. */
function withProof(headers: readonly Header[], { proof }: Attempt): readonly Header[] {
  if (!proof) return headers;
  const replaced = proof.headers.map(({ name }) => name.toLowerCase());
  return [
    ...headers.filter(({ name }) => !replaced.includes(name.toLowerCase())),
    ...proof.headers,
  ];
}

/** A full cache starts afresh: a miss costs less than keeping the order of use would. */
function remember<Value>(
  cache: Map<string, Value>,
  limit: number,
  key: string,
  value: Value,
): Value {
  if (cache.size >= limit) cache.clear();
  cache.set(key, value);
  return value;
}

function parseAddress(text: string, proxy: Proxy | undefined): Address | undefined {
  let url: URL;
  try {
    url = new URL(text);
  } catch {
    return undefined;
  }
  const { protocol, origin, host, pathname } = url;
  if (protocol !== 'http:' && protocol !== 'https:') return undefined;
  // Inside a tunnel the receiver reads the request, and must not see the proxy's password.
  const via = protocol === 'http:' ? proxy : undefined;
  const target = `${via ? origin : ''}${pathname}${queryIn(text)}`;
  const password = via?.authorization ? `proxy-authorization: ${via.authorization}\r\n` : '';
  const opening = ` ${target} HTTP/1.1\r\nhost: ${host}\r\nconnection: keep-alive\r\n${password}`;
  return { origin, opening, authorization: basicCredentialsIn(url) };
}

/**
 * The query as it was written, but for the characters that a request line cannot carry. The URL
 * parser escapes an apostrophe only under the web's schemes, so it is given another.
 */
function queryIn(url: string): string {
  const rest = FROM_QUERY.exec(url)?.[1];
  return rest === undefined ? '' : new URL(`query:/${rest}`).search || '?';
}

/** Percent-encoded UTF-8, as far as need be. */
function headerTextOf(text: string): string {
  return text.replace(UNFIT_FOR_HEADER, (unfit) => escape(unfit));
}

/** A character for each byte. */
function bodyOf({ triggerId, delivery: { target, payload } }: Attempt<Webhook>): string | null {
  if (target.method === 'GET') return null;
  const bytes = payload?.toString('latin1') ?? null;
  if (target.bodyFormat === 'raw') return bytes;
  // The payload is spliced in, never parsed. An id is ASCII that needs no escapes.
  return `{"triggerId":"${triggerId}"${bytes === null ? '' : `,"payload":${bytes}`}}`;
}
