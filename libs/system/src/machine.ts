import { readFileSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { dirname, join } from 'node:path';

/**
 * The cores that this process may keep busy, which may be a fraction. Node's own count follows a
 * CPU set. A container's quota is ignored by Node 20, and by Node 22 when it is less than one core
 * or set through cgroup v1, so it is read here.
 */
export function usableCores(root = '/'): number {
  return Math.min(availableParallelism(), cpuQuota(root));
}

/** Where there is no limit, Node gives 0 or a number beyond the machine's memory. */
export function usableMemoryBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}

/** In cores: the tightest of this process's cgroup and those above it. Infinity if there is none. */
export function cpuQuota(root: string): number {
  // A line is `4:cpu,cpuacct:/path` in cgroup v1, and `0::/path` in v2.
  const memberships = read(root, 'proc/self/cgroup');
  const inV1 = /^\d+:(?:[^:\n]*,)?cpu(?:,[^:\n]*)?:(\/.*)$/m.exec(memberships)?.[1];
  const inV2 = /^0::(\/.*)$/m.exec(memberships)?.[1];
  const quotas =
    inV1 === undefined
      ? withParents(inV2 ?? '/').map((path) => quotaInV2(join(root, 'sys/fs/cgroup', path)))
      : withParents(inV1).map((path) => quotaInV1(join(root, 'sys/fs/cgroup/cpu', path)));
  // No limit is written as `max` or -1, and a missing file gives NaN.
  return Math.min(...quotas.filter((cores) => cores > 0));
}

function quotaInV1(directory: string): number {
  return Number(read(directory, 'cpu.cfs_quota_us')) / Number(read(directory, 'cpu.cfs_period_us'));
}

function quotaInV2(directory: string): number {
  const [quota, period] = read(directory, 'cpu.max').split(' ');
  return Number(quota) / Number(period);
}

/** A container may be told the host's path of its cgroup, and yet have that cgroup mounted as `/`. */
function withParents(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...withParents(dirname(path))];
}

function read(directory: string, file: string): string {
  try {
    return readFileSync(join(directory, file), 'utf8');
  } catch {
    return '';
  }
}
