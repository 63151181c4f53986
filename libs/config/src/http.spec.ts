import { ConfigBench } from './testing/config-bench';

const bench = new ConfigBench();
afterAll(() => bench.dispose());
const secrets = { TOCSIN_ADMIN_KEY: 'a'.repeat(16), TOCSIN_CLUSTER_SECRET: 'c'.repeat(16) };

it.each([
  ['serve', '--advertise-host 10.0.0.7', '0.0.0.0', '10.0.0.7'],
  ['serve', '--advertise-host fd00::7', '::', 'fd00::7'],
  ['serve', '--advertise-host [fd00::7] --host fd00::8', 'fd00::8', 'fd00::7'],
  ['dev', '--advertise-host fd00::7', '127.0.0.1', 'fd00::7'],
])('%s %s listens on %s', (mode, flags, host, advertiseHost) => {
  const { http } = bench.load(mode, `--kafka [::1]:9092 ${flags}`, secrets);
  expect(http).toMatchObject({ host, advertiseHost });
});
