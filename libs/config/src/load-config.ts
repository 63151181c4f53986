import { isIPv4 } from 'node:net';
import { resolve } from 'node:path';
import { type Random, usableCores, usableMemoryBytes } from '@tocsin/system';
import { archiveConfigOf } from './archive';
import { checkCallerSettings } from './caller-settings';
import { type Config, type Mode, ROLES } from './config';
import { checkServeCredentials, credentialsOf, sealingSecretsOf } from './credentials';
import { httpOf } from './http';
import { jwtConfigOf } from './jwt';
import { kafkaSettingsOf } from './kafka';
import { type Environment, type Flags, quote, Reading } from './reading';
import { registrySettingsOf } from './registry';
import { CLUSTER_PARTITION_COUNT, SMALL_PARTITION_COUNT } from './settings';
import { regionsConfigOf } from './regions';

/**
 * Reads a mode's settings: a flag, else its variable, else its default. In `dev` it keeps the
 * secrets that were not given in the data directory.
 *
 * @throws OperatorError that lists every bad setting.
 */
export function loadConfig(
  mode: Mode,
  flags: Flags,
  environment: Environment,
  random: Random,
): Config {
  const reading = new Reading(mode, flags, environment);
  const { values } = reading;
  const kafka = kafkaSettingsOf(reading);
  // `topics plan` names no broker, and yet it plans for Kafka.
  const isEmbedded = kafka === undefined && (mode === 'dev' || values.embedded === true);

  if (isEmbedded && values.roles.size < ROLES.length) {
    const expected = 'all roles, since no other process can share an embedded log; or use --kafka';
    reading.refuse('roles', quote([...values.roles].join()), expected);
  }
  if (isEmbedded && values.workers !== 'auto' && values.workers > 1) {
    const expected = '1, since no other process can share an embedded log; or use --kafka';
    reading.refuse('workers', String(values.workers), expected);
  }
  if (mode === 'dev' && !isLoopback(values.host)) {
    const expected = 'a loopback address, such as 127.0.0.1; `tocsin serve` listens on others';
    reading.refuse('host', quote(values.host), expected);
  }
  if (mode === 'serve') {
    checkServeCredentials(reading);
    checkCallerSettings(reading);
  }
  const sealingSecrets = sealingSecretsOf(reading);
  const jwt = jwtConfigOf(reading);
  const schemaRegistry = registrySettingsOf(reading);
  const archive = archiveConfigOf(reading);
  const regions = regionsConfigOf(reading);
  reading.throwIfRefused();

  const dataDir = resolve(values.dataDir);
  const isSmall = mode === 'dev' || isEmbedded;
  const partitions =
    values.partitions ?? (isSmall ? SMALL_PARTITION_COUNT : CLUSTER_PARTITION_COUNT);
  const mostWorkers = isEmbedded ? 1 : partitions;
  return {
    mode,
    http: httpOf(reading),
    dataDir,
    roles: values.roles,
    workers: values.workers === 'auto' ? workersForMachine(mostWorkers) : values.workers,
    kafka,
    schemaRegistry,
    archive,
    topicPrefix: values.topicPrefix,
    partitions,
    statedPartitions: values.partitions,
    ...credentialsOf(reading, dataDir, random),
    sealingSecrets,
    jwt,
    tracing:
      values.otlpEndpoint === undefined
        ? undefined
        : { endpoint: values.otlpEndpoint, sampleRatio: values.traceSampleRatio },
    webhookCa: values.webhookCaFile,
    webhookProxy: values.webhookProxy,
    logLevel: values.logLevel,
    logFormat: values.logFormat,
    standbys: values.standbys,
    zone: values.zone,
    regions,
    maxClockSkewMs: values.maxClockSkew,
    retentionMs: values.retention,
    deadLetterRetentionMs: values.deadLetterRetention,
    historyRetentionMs: values.historyRetention,
    snapshotMinBytes: values.snapshotMinSize,
    maxInFlight: values.maxInFlight,
    maxTimers: values.maxTimers,
    drainTimeoutMs: values.drainTimeout,
  };
}

/** Each keeps a second core busy too, with history, RocksDB and the garbage collector. */
function workersForMachine(most: number): number {
  const memoryGiB = usableMemoryBytes() / 2 ** 30;
  return Math.max(1, Math.floor(Math.min(usableCores() / 2, memoryGiB, most)));
}

function isLoopback(host: string): boolean {
  return host === 'localhost' || host === '::1' || (isIPv4(host) && host.startsWith('127.'));
}
