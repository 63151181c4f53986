import { isIPv6 } from 'node:net';
import type { Config } from './config';
import type { Reading } from './reading';

export function httpOf(reading: Reading): Config['http'] {
  const { port, host, advertiseHost, advertiseUrl } = reading.values;
  // The default of `serve` takes only IPv4, so nobody could reach it at an IPv6 address.
  const needsIPv6 =
    reading.mode === 'serve' && !reading.isStated('host') && isIPv6(advertiseHost ?? '');
  return { port, host: needsIPv6 ? '::' : host, advertiseHost, advertiseUrl };
}
