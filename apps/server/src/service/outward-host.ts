import { isIPv6 } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';

const EVERY_INTERFACE = ['0.0.0.0', '::'];

/**
 * Where other hosts reach a process that listens on `host`. It is an address, where there is one:
 * in a container the host name often resolves only there.
 */
export function outwardHost(host: string, interfaces = networkInterfaces()): string {
  if (!EVERY_INTERFACE.includes(host)) return host;
  const all = Object.values(interfaces).flatMap((addresses) => addresses ?? []);
  const outward = all.filter(({ internal }) => !internal);
  const ipv4 = outward.filter(({ family }) => family === 'IPv4');
  // A listener on `::` takes both families, and one on `0.0.0.0` only IPv4.
  const ipv6 = isIPv6(host) ? outward.filter(({ scopeid }) => scopeid === 0) : [];
  // Some IPv6-only clusters give a pod a link-local IPv4 address, which other pods cannot reach.
  const routable = ipv4.filter(({ address }) => !address.startsWith('169.254.'));
  return (routable[0] ?? ipv6[0] ?? ipv4[0])?.address ?? hostname();
}
