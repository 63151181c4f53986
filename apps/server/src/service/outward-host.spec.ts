import { hostname } from 'node:os';
import { outwardHost } from './outward-host';

const ipv4 = (address) => ({ address, family: 'IPv4', internal: false });
const ipv6 = (address, scopeid = 0) => ({ address, family: 'IPv6', internal: false, scopeid });
const lo = [ipv4('127.0.0.1'), ipv6('::1')].map((each) => ({ ...each, internal: true }));

it.each([
  ['::1', [ipv4('10.0.0.7')], '::1'],
  ['0.0.0.0', [ipv6('fd00::7'), ipv4('10.0.0.7')], '10.0.0.7'],
  ['::', [ipv6('fd00::7'), ipv4('10.0.0.7')], '10.0.0.7'],
  ['::', [ipv6('fe80::7', 2), ipv6('fd00::7')], 'fd00::7'],
  ['::', [ipv4('169.254.172.2'), ipv6('fd00::7')], 'fd00::7'],
  ['0.0.0.0', [ipv6('fd00::7')], hostname()],
])('on %s with %j is reached at %s', (host, eth0, expected) => {
  expect(outwardHost(host, { lo, eth0 })).toBe(expected);
});
