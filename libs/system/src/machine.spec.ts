import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { cpuQuota, usableCores } from './machine';

const folder = mkdtempSync(join(tmpdir(), 'tocsin-machine-'));
afterAll(() => rmSync(folder, { recursive: true }));

function rootWith(memberships: string, groups: Record<string, string>): string {
  const root = mkdtempSync(join(folder, 'root-'));
  const files = Object.entries(groups).map(([path, text]) => [`sys/fs/cgroup/${path}`, text]);
  for (const [path, text] of [['proc/self/cgroup', memberships], ...files]) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), `${text}\n`);
  }
  return root;
}

const V1 = '5:cpuset:/other\n4:cpu,cpuacct:/docker/a\n0::/';
const v1Quota = (quota: string) => ({
  'cpu/cpu.cfs_quota_us': quota,
  'cpu/cpu.cfs_period_us': '100000',
});

it.each([
  ['a container', '0::/', { 'cpu.max': '400000 100000' }, 4],
  ['half a core', '0::/', { 'cpu.max': '50000 100000' }, 0.5],
  ['no limit', '0::/', { 'cpu.max': 'max 100000' }, Infinity],
  ['a tighter parent', '0::/a/b', { 'a/cpu.max': '200 100', 'a/b/cpu.max': '800 100' }, 2],
  ['a container on cgroup v1', V1, v1Quota('250000'), 2.5],
  ['no limit on cgroup v1', V1, v1Quota('-1'), Infinity],
  ['a system without cgroups', '', {}, Infinity],
])('reads the CPU quota of %s', (_, memberships, groups, cores) => {
  expect(cpuQuota(rootWith(memberships, groups))).toBe(cores);
});

it('counts the lesser of the quota and the cores', () => {
  expect(usableCores(rootWith('0::/', { 'cpu.max': '50 100' }))).toBe(0.5);
  expect(usableCores(rootWith('0::/', { 'cpu.max': '900000 100' }))).toBe(availableParallelism());
});
