import { existsSync } from 'node:fs';
import {
  copyFile,
  mkdir,
  mkdtemp,
  readdir,
  rename,
  rm,
  symlink,
  writeFile,
} from 'node:fs/promises';
import { join } from 'node:path';
import { run } from '../compose/compose-project';
import { cachePath } from '../support/maven-cache';
import type { PackageSources } from './package-sources';
import { complete, IN_NAMESPACES } from './programs';

/** The one image that has a stand-in, and what it is made of. */
const BASE = { image: 'node:22-bookworm-slim', suite: 'bookworm', npm: 10 } as const;

/**
 * A root file system that stands in for the base image: Debian's required packages, the Node that
 * runs this and npm in /usr/local, and the user `node`. The first call on a machine makes it.
 */
export async function baseRoot(image: string, sources: PackageSources): Promise<string> {
  if (image !== BASE.image) {
    throw new Error(`The image check has a stand-in for ${BASE.image} only, not for ${image}`);
  }
  // Others must not reach the root's setuid programs, so it lies in a private directory.
  const directory = cachePath(
    `image-${image.replace(':', '-')}-${process.arch}-${process.version}`,
  );
  if (!existsSync(directory)) {
    console.log(`Making a stand-in for ${image} in ${directory}`);
    const staging = await mkdtemp(cachePath('download-'));
    try {
      await makeRoot(staging, sources);
      await rename(staging, directory);
    } finally {
      await rm(staging, { recursive: true, force: true });
    }
  }
  return join(directory, 'root');
}

async function makeRoot(staging: string, { mirror, env }: PackageSources): Promise<void> {
  const root = join(staging, 'root');
  const debootstrap = ['debootstrap', '--variant=minbase', BASE.suite, root];
  await complete(
    [...IN_NAMESPACES, '--mount-proc', ...debootstrap, ...(mirror ? [mirror] : [])],
    'debootstrap',
    { ...process.env, ...env },
  );
  const inRoot = (...command: string[]): Promise<void> => complete(['chroot', root, ...command]);
  await inRoot('useradd', '--uid', '1000', '--user-group', '--create-home', 'node');
  // The image has no lists of packages, so a step that forgets `apt-get update` must fail here too.
  await inRoot('find', '/var/lib/apt/lists', '/var/cache/apt', '-type', 'f', '-delete');
  await writeFile(join(root, 'etc/hosts'), '');

  // Only the binary is copied. Libraries that came with it could hide that the image lacks them.
  const local = join(root, 'usr/local');
  await copyFile(process.execPath, join(local, 'bin/node'));
  await unpack(`npm@${BASE.npm}`, staging, join(local, 'lib/node_modules/npm'));
  for (const name of ['npm', 'npx']) {
    await symlink(`../lib/node_modules/npm/bin/${name}-cli.js`, join(local, 'bin', name));
  }
}

async function unpack(spec: string, staging: string, into: string): Promise<void> {
  const downloads = await mkdtemp(join(staging, 'package-'));
  await run(['npm', 'pack', '--silent', '--pack-destination', downloads, spec]);
  const [archive = ''] = await readdir(downloads);
  await mkdir(into, { recursive: true });
  const options = ['--strip-components=1', '--no-same-owner', '--directory', into];
  await complete(['tar', '-xzf', join(downloads, archive), ...options]);
  await rm(downloads, { recursive: true });
}
