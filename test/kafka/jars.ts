import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

import { cachedByMaven, cachePath } from '../support/maven-cache';

const KAFKA_VERSION = '4.4.0';
const MIN_JAVA_VERSION = 17;
const JARS = `kafka-${KAFKA_VERSION}`;
const ARTIFACTS = [
  ['org.apache.kafka', 'kafka_2.13', KAFKA_VERSION],
  ['org.apache.kafka', 'kafka-tools', KAFKA_VERSION],
  ['org.apache.logging.log4j', 'log4j-slf4j-impl', '2.25.5'],
] as const;

export const HOW_TO_GET_TOOLS =
  `Install Java ${MIN_JAVA_VERSION} or later and Maven ` +
  '(Debian: apt-get install default-jre-headless maven; macOS: brew install openjdk maven).';

function javaVersion(): number {
  const { error, stderr } = spawnSync('java', ['-version'], { encoding: 'utf8' });
  return error ? 0 : Number(/version "(\d+)/.exec(stderr)?.[1] ?? 0);
}

/** The programs that starting a broker needs and this machine lacks. Maven is needed only once. */
export function missingTools(): string[] {
  const missing = javaVersion() >= MIN_JAVA_VERSION ? [] : [`Java ${MIN_JAVA_VERSION} or later`];
  if (!existsSync(cachePath(JARS)) && spawnSync('mvn', ['--version']).status !== 0) {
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
  const goal = ['copy-dependencies', '-DincludeScope=runtime'] as const;
  return join(await cachedByMaven({ name: JARS, goal, projectFile: projectFile() }), '*');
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
