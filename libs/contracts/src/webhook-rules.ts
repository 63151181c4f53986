import { MAX_HEADERS, MAX_HEADERS_BYTES } from './limits';

/** URL parsers drop or rewrite these, so the address that is called would not be the one given. */
const REWRITTEN_IN_URL = /[\s\\\p{Cc}\p{Cf}\p{Cs}]/u;
const AUTHORITY = /^https?:\/\/([^/?#]+)/i;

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
  return canParse(url) ? undefined : 'is not a valid URL. Check its host and port.';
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
export const TRANSPORT_HEADERS: readonly string[] = [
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
export const OWN_HEADER_PREFIXES: readonly string[] = ['x-trigger-', 'x-schedule-', 'webhook-'];

export interface HeadersFault {
  /** Empty if the fault is with the headers as a whole. */
  readonly path: string[];
  readonly message: string;
}

export function faultOfHeaders(headers: Record<string, string | null>): HeadersFault | undefined {
  const seen = new Set<string>();
  let sizeBytes = 0;
  for (const [name, value] of Object.entries(headers)) {
    if (value === null) continue;
    const message = faultOfHeader(name, value, seen);
    if (message !== undefined) return { path: [name], message };
    seen.add(name.toLowerCase());
    sizeBytes += name.length + value.length;
  }
  if (seen.size > MAX_HEADERS) {
    return { path: [], message: `may have at most ${MAX_HEADERS} entries.` };
  }
  if (sizeBytes > MAX_HEADERS_BYTES) {
    return { path: [], message: `may take at most ${MAX_HEADERS_BYTES} bytes, names included.` };
  }
  return undefined;
}

function faultOfHeader(name: string, value: string, seen: Set<string>): string | undefined {
  if (!HEADER_NAME.test(name)) return 'is not a header name. Use letters, digits and hyphens.';
  const lowerName = name.toLowerCase();
  if (
    TRANSPORT_HEADERS.includes(lowerName) ||
    OWN_HEADER_PREFIXES.some((prefix) => lowerName.startsWith(prefix))
  ) {
    return 'is reserved for Tocsin. Leave it out, or use another name.';
  }
  if (seen.has(lowerName)) return 'is given twice, as header names ignore case. Give it once.';
  if (HEADER_VALUE.test(value)) return undefined;
  return 'has a line break or another character that is not printable ASCII. Remove or encode it.';
}
