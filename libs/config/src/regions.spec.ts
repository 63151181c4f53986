import { systemRandom } from '@tocsin/system';
import { loadConfig } from './load-config';

const SECRET = 's'.repeat(16);
const regionsOf = (flags, environment = { TOCSIN_REGION_SECRET: SECRET }) =>
  loadConfig(
    'serve',
    { kafka: 'k:9092', ...flags },
    { TOCSIN_ADMIN_KEY: SECRET, TOCSIN_CLUSTER_SECRET: SECRET, ...environment },
    systemRandom,
  ).regions;

it('takes one list of peers for all regions', () => {
  expect(
    regionsOf({ region: 'eu', peers: 'eu=https://eu.example, us = https://us.example/,' }),
  ).toEqual({
    ...{ name: 'eu', timeoutMs: 30_000, secret: SECRET },
    peers: new Map([['us', 'https://us.example']]),
  });
  expect(regionsOf({})).toBeUndefined();
});

it.each([
  [{ peers: 'us=https://us.example' }, undefined, /--region .*found nothing/],
  [{ region: 'eu' }, {}, /TOCSIN_REGION_SECRET: found nothing/],
  [{ region: 'eu' }, { TOCSIN_REGION_SECRET: 'short' }, /TOCSIN_REGION_SECRET: .*16 characters/],
  [{ region: 'eu', peers: 'https://us.example' }, undefined, /--peers .*us=https/],
  [{ region: 'eu', peers: 'us=https://a.example,us=https://b.example' }, undefined, /each once/],
])('refuses %j with %j', (flags, environment, message) => {
  expect(() => regionsOf(flags, environment)).toThrow(message);
});
