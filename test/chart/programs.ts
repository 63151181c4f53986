import { execFile, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cachePath } from '../support/maven-cache';

const PREFIX = cachePath('kubernetes');
const PACKAGES = ['kubernetes-helm', 'kubernetes-server', 'etcd'];

export const HELM = join(PREFIX, 'bin/helm');
export const ETCD = join(PREFIX, 'bin/etcd');
export const API_SERVER = join(PREFIX, 'bin/kube-apiserver');

/** The first call on a machine downloads them. */
export async function installPrograms(): Promise<void> {
  if ([HELM, ETCD, API_SERVER].every((program) => existsSync(program))) return;
  if (spawnSync('micromamba', ['--version']).error) {
    throw new Error(`Install micromamba, which fetches ${PACKAGES.join(', ')} into ${PREFIX}.`);
  }
  console.log(`Installing ${PACKAGES.join(', ')}`);
  await promisify(execFile)('micromamba', [
    ...['create', '--yes', '--quiet', '--prefix', PREFIX],
    ...['--override-channels', '--channel', 'conda-forge', ...PACKAGES],
  ]);
}
