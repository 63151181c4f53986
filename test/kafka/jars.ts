import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

import { type Artifact, cachePath, classPathOf } from '../support/maven-cache';
import { chooseRelease, type KafkaVersion } from './release';

const MIN_JAVA_VERSION = 17;

/** Kafka leaves it to whoever runs it to bring the binding to a logger. */
const LOGGER: Record<KafkaVersion, Artifact> = {
  '4.4.0': ['org.apache.logging.log4j', 'log4j-slf4j-impl', '2.25.5'],
  '3.9.1': ['org.slf4j', 'slf4j-reload4j', '1.7.36'],
};

const jarsOf = (version: KafkaVersion): string => `kafka-${version}`;

export const HOW_TO_GET_TOOLS =
  `Install Java ${MIN_JAVA_VERSION} or later and Maven ` +
  '(Debian: apt-get install default-jre-headless maven; macOS: brew install openjdk maven).';

function javaVersion(): number {
  const { error, stderr } = spawnSync('java', ['-version'], { encoding: 'utf8' });
  return error ? 0 : Number(/version "(\d+)/.exec(stderr)?.[1] ?? 0);
}

/** The programs that starting a broker needs and this machine lacks. Maven is needed only once. */
export function missingTools(version = chooseRelease().version): string[] {
  const missing = javaVersion() >= MIN_JAVA_VERSION ? [] : [`Java ${MIN_JAVA_VERSION} or later`];
  if (!existsSync(cachePath(jarsOf(version))) && spawnSync('mvn', ['--version']).status !== 0) {
    missing.push('Maven');
  }
  return missing;
}

/** Kafka's class path. The first call on a machine downloads the jars. */
export async function kafkaClassPath(version = chooseRelease().version): Promise<string> {
  const missing = missingTools(version);
  if (missing.length > 0) {
    throw new Error(`Kafka cannot start without ${missing.join(' and ')}. ${HOW_TO_GET_TOOLS}`);
  }
  return classPathOf(jarsOf(version), [
    ['org.apache.kafka', 'kafka_2.13', version],
    ['org.apache.kafka', 'kafka-tools', version],
    LOGGER[version],
  ]);
}
