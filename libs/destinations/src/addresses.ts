import type { Reach } from '@tocsin/domain';
import { IPv4, IPv6, isValid, parse, parseCIDR } from 'ipaddr.js';

/** Why a caller may not call somewhere. */
export interface Refusal {
  readonly rule: 'allowedUrls' | 'privateNetworks' | 'linkLocal';
  /** Names the rule, and quotes nothing of a URL that could be a secret. */
  readonly detail: string;
}

/** The least reach that may call an address, or `forbidden` if none may. */
export type Zone = Reach | 'forbidden';

/** Clouds' metadata services that are not link-local, and would pass as private or public. */
const METADATA_RANGES = [
  '100.100.100.200/32', // Alibaba
  '168.63.129.16/32', // Azure
  '192.0.0.192/32', // Oracle
  'fd00:ec2::/32', // AWS
  'fd20:ce::254/128', // Google
  'fd00:c1::a9fe:a9fe/128', // Oracle
  'fd00:42::42/128', // Scaleway
  'fd00:a9fe:a9fe::1/128', // Akamai
].map(parseCIDR);

const FORBIDDEN_RANGES = new Set(['linkLocal', 'multicast', 'broadcast', 'unspecified']);

const GLOBAL_UNICAST = IPv6.parseCIDR('2000::/3');

/** IPv6 ranges that lead to an IPv4 address, and the byte at which that address starts. */
const CARRIERS = [
  { range: IPv6.parseCIDR('::ffff:0:0/96'), start: 12 }, // mapped
  { range: IPv6.parseCIDR('::ffff:0:0:0/96'), start: 12 }, // translated
  { range: IPv6.parseCIDR('::/96'), start: 12 }, // compatible
  { range: IPv6.parseCIDR('64:ff9b::/96'), start: 12 }, // NAT64
  { range: IPv6.parseCIDR('2002::/16'), start: 2 }, // 6to4
];

/** A network's own NAT64 prefix. It is not public, whatever it carries. */
const LOCAL_NAT64 = IPv6.parseCIDR('64:ff9b:1::/48');

const LOOPBACK: Refusal = {
  rule: 'privateNetworks',
  detail: 'the host is a loopback address, which needs allowPrivateNetworks (rule privateNetworks)',
};
const PRIVATE: Refusal = {
  rule: 'privateNetworks',
  detail: 'the host is a private address, which needs allowPrivateNetworks (rule privateNetworks)',
};
const FORBIDDEN: Refusal = {
  rule: 'linkLocal',
  detail:
    'the host is a link-local, cloud metadata, multicast, broadcast or unspecified address, ' +
    'which no caller may use (rule linkLocal)',
};

/** Judges one IP address. Text that is not an address is refused. */
export function refusalOfAddress(address: string, reach: Reach): Refusal | undefined {
  return refusalOfZone(zoneOf(address), reach);
}

export function refusalOfZone(zone: Zone, reach: Reach): Refusal | undefined {
  if (zone === 'forbidden') return FORBIDDEN;
  if (zone === 'public' || reach === 'private' || zone === reach) return undefined;
  return zone === 'loopback' ? LOOPBACK : PRIVATE;
}

export function zoneOf(text: string): Zone {
  if (!isValid(text)) return 'forbidden';
  const address = parse(text);
  return address instanceof IPv6 ? zoneOfIPv6(address) : zoneByRange(address);
}

function zoneOfIPv6(address: IPv6): Zone {
  const own = zoneByRange(address);
  if (own === 'loopback' || own === 'forbidden') return own;
  const carrier = CARRIERS.find(({ range }) => address.match(range));
  if (carrier !== undefined) {
    const inner = zoneInside(address, carrier.start);
    // Only the mapped form stays on this host. The others reach some gateway's loopback.
    return inner === 'loopback' && !address.isIPv4MappedAddress() ? 'private' : inner;
  }
  if (address.match(LOCAL_NAT64) && zoneInside(address, 12) === 'forbidden') return 'forbidden';
  return address.match(GLOBAL_UNICAST) ? own : 'private';
}

function zoneInside(address: IPv6, start: number): Zone {
  return zoneByRange(new IPv4(address.toByteArray().slice(start, start + 4)));
}

function zoneByRange(address: IPv4 | IPv6): Zone {
  const range = address.range();
  const isMetadata = METADATA_RANGES.some(
    (metadata) => metadata[0].kind() === address.kind() && address.match(metadata),
  );
  if (isMetadata || FORBIDDEN_RANGES.has(range)) return 'forbidden';
  if (range === 'loopback') return 'loopback';
  return range === 'unicast' ? 'public' : 'private';
}
