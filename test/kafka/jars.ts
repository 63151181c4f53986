import { execFile, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

const KAFKA_VERSION = '4.4.0';
const MIN_JAVA_VERSION = 17;
const COPY_DEPENDENCIES =
  'org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies';
const ARTIFACTS = [
  ['org.apache.kafka', 'kafka_2.13', KAFKA_VERSION],
  ['org.apache.kafka', 'kafka-tools', KAFKA_VERSION],
  ['org.apache.logging.log4j', 'log4j-slf4j-impl', '2.25.5'],
] as const;

export const HOW_TO_GET_TOOLS =
  `Install Java ${MIN_JAVA_VERSION} or later and Maven ` +
  '(Debian: apt-get install default-jre-headless maven; macOS: brew install openjdk maven).';

const run = promisify(execFile);

function cacheDirectory(): string {
  const configured = process.env.XDG_CACHE_HOME ?? '';
  return join(configured === '' ? join(homedir(), '.cache') : configured, 'tocsin');
}

function jarDirectory(): string {
  return join(cacheDirectory(), `kafka-${KAFKA_VERSION}`);
}

function javaVersion(): number {
  const { error, stderr } = spawnSync('java', ['-version'], { encoding: 'utf8' });
  return error ? 0 : Number(/version "(\d+)/.exec(stderr)?.[1] ?? 0);
}

/** The programs that starting a broker needs and this machine lacks. Maven is needed only once. */
export function missingTools(): string[] {
  const missing = javaVersion() >= MIN_JAVA_VERSION ? [] : [`Java ${MIN_JAVA_VERSION} or later`];
  if (!existsSync(jarDirectory()) && spawnSync('mvn', ['--version']).status !== 0) {
    missing.push('Maven');
  }
  return missing;
}

/** Kafka's class path. The first call on a machine downloads the jars. */
export async function kafkaClassPath(): Promise<string> {
  const missing = missingTools();
  if (missing.length > 0) {
    throw new Error(`Kafka cannot start without ${missing.join(' and ')}. ${HOW_TO_GET_TOOLS}`);
  }
  if (!existsSync(jarDirectory())) await download();
  return join(jarDirectory(), '*');
}

/** The directory appears by one rename, so a second launcher sees all of it or none. */
async function download(): Promise<void> {
  console.error(`Downloading Apache Kafka ${KAFKA_VERSION} with Maven into ${jarDirectory()}`);
  await mkdir(cacheDirectory(), { recursive: true });
  const staging = await mkdtemp(join(cacheDirectory(), 'download-'));
  try {
    await writeFile(join(staging, 'pom.xml'), projectFile());
    const options = ['--batch-mode', '--quiet', '-DincludeScope=runtime', '-DoutputDirectory=jars'];
    await run('mvn', [...options, COPY_DEPENDENCIES], { cwd: staging });
    await rename(join(staging, 'jars'), jarDirectory());
  } catch (error) {
    const anotherLauncherWon = existsSync(jarDirectory());
    if (anotherLauncherWon) return;
    const { stdout = '', message } = error as Error & { stdout?: string };
    throw new Error(`Maven could not download Kafka: ${message}\n${stdout}`, { cause: error });
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

function projectFile(): string {
  const coordinates = ([group, artifact, version]: readonly [string, string, string]): string =>
    `<groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version>`;
  return `<project>
    <modelVersion>4.0.0</modelVersion>
    ${coordinates(['tocsin', 'kafka-jars', '1'])}
    <packaging>pom</packaging>
    <dependencies>
      ${ARTIFACTS.map((artifact) => `<dependency>${coordinates(artifact)}</dependency>`).join('')}
    </dependencies>
  </project>`;
}
