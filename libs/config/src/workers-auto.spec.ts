import { ConfigBench } from './testing/config-bench';

const SERVE = { TOCSIN_ADMIN_KEY: 'a'.repeat(32), TOCSIN_CLUSTER_SECRET: 'c'.repeat(32) };
const mockLimits = { cores: 0, memoryGiB: 0 };

jest.mock('@tocsin/system', () => ({
  ...jest.requireActual('@tocsin/system'),
  usableCores: () => mockLimits.cores,
  usableMemoryBytes: () => mockLimits.memoryGiB * 2 ** 30,
}));

const bench = new ConfigBench();
afterAll(() => bench.dispose());

it.each([
  [4, 8, 2],
  [64, 3, 3],
  [0.5, 0.5, 1],
  [128, 256, 32],
])('with %d cores and %d GiB, `auto` is %d', (cores, memoryGiB, workers) => {
  Object.assign(mockLimits, { cores, memoryGiB });
  expect(bench.load('serve', '--kafka k:9092', SERVE).workers).toBe(workers);
});
