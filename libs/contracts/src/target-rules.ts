import { PLAIN_TEXT } from './field.schemas';
import { MAX_HEADERS, MAX_HEADERS_BYTES } from './limits';

/** URL parsers drop or rewrite these, so the address that is called would not be the one given. */
const REWRITTEN_IN_URL = /[\s\\\p{Cc}\p{Cf}\p{Cs}]/u;
const AUTHORITY = /^https?:\/\/([^/?#]+)/i;

/** Only its host and port can make a URL invalid, and the next one mostly has the same. */
let lastAuthority = '';

/** What is wrong with a callback URL, worded to follow the field's name. */
export function faultOfUrl(url: string): string | undefined {
  if (REWRITTEN_IN_URL.test(url)) {
    return 'has a space, a backslash, an invisible character or half a surrogate pair. Remove or percent-encode it.';
  }
  const authority = AUTHORITY.exec(url)?.[1];
  if (authority === undefined) return 'must start with http:// or https:// and a host.';
  if (authority.includes('@')) {
    return 'must not hold a user name or password. Put them in headers, as Authorization.';
  }
  if (authority !== lastAuthority && !canParse(url))
    return 'is not a valid URL. Check its host and port.';
  lastAuthority = authority;
  return undefined;
}

/** Once optimised, Node 20's `URL.canParse` refuses hosts with Latin-1 letters. */
function canParse(url: string): boolean {
  try {
    return new URL(url).hostname !== '';
  } catch {
    return false;
  }
}

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e]*$/;

/** These steer the connection or frame the message, which is the sender's job. */
const TRANSPORT_HEADERS = [
  'connection',
  'content-length',
  'expect',
  'host',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
];

/** Receivers trust these to come from Tocsin. */
const OWN_RECORD_PREFIXES = ['x-trigger-', 'x-schedule-'];
const OWN_WEBHOOK_PREFIXES = [...OWN_RECORD_PREFIXES, 'webhook-'];
const RESERVED = 'is reserved for Tocsin. Leave it out, or use another name.';

export const HALF_SURROGATE = /\p{Cs}/u;
export const HALF_SURROGATE_FAULT = 'has half a surrogate pair, which UTF-8 cannot hold.';

/** `earlier` has the names before this one, in lower case. */
export type HeaderRule = (
  name: string,
  value: string,
  earlier: readonly string[],
) => string | undefined;

export interface HeadersFault {
  /** Empty if the fault is with the headers as a whole. */
  readonly path: string[];
  readonly message: string;
}

export function faultOfHeaders(
  headers: Record<string, string | null>,
  rule: HeaderRule,
): HeadersFault | undefined {
  const names: string[] = [];
  let sizeBytes = 0;
  for (const [name, value] of Object.entries(headers)) {
    if (value === null) continue;
    const message = rule(name, value, names);
    if (message !== undefined) return { path: [name], message };
    if (names.push(name.toLowerCase()) > MAX_HEADERS) {
      return { path: [], message: `may have at most ${MAX_HEADERS} entries.` };
    }
    sizeBytes += Buffer.byteLength(name) + Buffer.byteLength(value);
  }
  if (sizeBytes > MAX_HEADERS_BYTES) {
    return { path: [], message: `may take at most ${MAX_HEADERS_BYTES} bytes, names included.` };
  }
  return undefined;
}

export const faultOfWebhookHeader: HeaderRule = (name, value, earlier) => {
  if (!HEADER_NAME.test(name)) return 'is not a header name. Use letters, digits and hyphens.';
  const lowerName = name.toLowerCase();
  if (TRANSPORT_HEADERS.includes(lowerName) || startsWithAny(lowerName, OWN_WEBHOOK_PREFIXES)) {
    return RESERVED;
  }
  if (earlier.includes(lowerName)) {
    return 'is given twice, as header names ignore case. Give it once.';
  }
  if (HEADER_VALUE.test(value)) return undefined;
  return 'has a line break or another character that is not printable ASCII. Remove or encode it.';
};

/** Kafka takes any text and minds case. Consumers may not, so no spelling of ours is allowed. */
export const faultOfRecordHeader: HeaderRule = (name, value) => {
  if (!PLAIN_TEXT.test(name)) return 'is not a header name. Use text with no control characters.';
  if (startsWithAny(name.trim().toLowerCase(), OWN_RECORD_PREFIXES)) return RESERVED;
  return HALF_SURROGATE.test(value) ? HALF_SURROGATE_FAULT : undefined;
};

function startsWithAny(name: string, prefixes: readonly string[]): boolean {
  return prefixes.some((prefix) => name.startsWith(prefix));
}
