import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

const DEPENDENCY_PLUGIN = 'org.apache.maven.plugins:maven-dependency-plugin:3.6.1';

export interface MavenDownload {
  /** Of its directory in the cache, with the version. */
  readonly name: string;
  /** A goal of the dependency plug-in, and its options. */
  readonly goal: readonly [goal: string, ...options: string[]];
  readonly projectFile?: string;
}

export function cachePath(name = ''): string {
  const configured = process.env.XDG_CACHE_HOME ?? '';
  return join(configured === '' ? join(homedir(), '.cache') : configured, 'tocsin', name);
}

/**
 * Gives a directory outside the checkout, which the first call on a machine fills. It appears by one
 * rename, so a second launcher sees all of it or none.
 */
export async function cachedByMaven(download: MavenDownload): Promise<string> {
  const { name, projectFile } = download;
  const [goal, ...options] = download.goal;
  const directory = cachePath(name);
  if (existsSync(directory)) return directory;
  console.error(`Downloading ${name} with Maven into ${directory}`);
  await mkdir(cachePath(), { recursive: true });
  const staging = await mkdtemp(cachePath('download-'));
  try {
    if (projectFile !== undefined) await writeFile(join(staging, 'pom.xml'), projectFile);
    const words = ['--batch-mode', '--quiet', '-DoutputDirectory=files', ...options];
    await promisify(execFile)('mvn', [...words, `${DEPENDENCY_PLUGIN}:${goal}`], { cwd: staging });
    await rename(join(staging, 'files'), directory);
  } catch (error) {
    const anotherLauncherWon = existsSync(directory);
    if (anotherLauncherWon) return directory;
    const { stdout = '', message } = error as Error & { stdout?: string };
    throw new Error(`Maven could not download ${name}: ${message}\n${stdout}`, { cause: error });
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
  return directory;
}

export type Artifact = readonly [group: string, artifact: string, version: string];

/** The class path of these artifacts and all that they need. */
export async function classPathOf(name: string, artifacts: readonly Artifact[]): Promise<string> {
  const coordinates = ([group, artifact, version]: Artifact): string =>
    `<groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version>`;
  const projectFile = `<project>
    <modelVersion>4.0.0</modelVersion>
    ${coordinates(['tocsin', 'jars', '1'])}
    <packaging>pom</packaging>
    <dependencies>
      ${artifacts.map((artifact) => `<dependency>${coordinates(artifact)}</dependency>`).join('')}
    </dependencies>
  </project>`;
  const goal = ['copy-dependencies', '-DincludeScope=runtime'] as const;
  return join(await cachedByMaven({ name, goal, projectFile }), '*');
}
