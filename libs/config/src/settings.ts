import { z } from 'zod';
import { ACCESS_SETTINGS } from './access-settings';
import { ARCHIVE_SETTINGS } from './archive-settings';
import { LOG_FORMATS, LOG_LEVELS } from './config';
import { KAFKA_ACCESS_SETTINGS } from './kafka-access-settings';
import * as parse from './parsers';
import { REGION_SETTINGS } from './region-settings';
import { REGISTRY_SETTINGS } from './registry-settings';
import { SERVICE, type Setting } from './setting';
import { TRACING_SETTINGS } from './tracing-settings';

const MAX_RETENTION = '3650d';
const WORKERS = parse.integer(1, 64);

export const SMALL_PARTITION_COUNT = 4;
export const CLUSTER_PARTITION_COUNT = 32;

/** Each key is the name under which commander reports the flag. */
export const SETTINGS = {
  port: {
    flag: '--port <number>',
    variable: 'TOCSIN_HTTP_PORT',
    help: 'HTTP port; 0 takes any free one',
    parser: parse.port,
    default: '8080',
    modes: SERVICE,
  },
  host: {
    flag: '--host <address>',
    variable: 'TOCSIN_HOST',
    help: 'address to listen on',
    parser: parse.host,
    default: { dev: '127.0.0.1', serve: '0.0.0.0', tool: '127.0.0.1' },
    modes: SERVICE,
  },
  advertiseHost: {
    flag: '--advertise-host <address>',
    variable: 'TOCSIN_ADVERTISE_HOST',
    help: 'in place of --advertise-url, only its address; an IPv6 one makes :: the default --host',
    parser: parse.host,
    modes: SERVICE,
  },
  advertiseUrl: {
    flag: '--advertise-url <url>',
    variable: 'TOCSIN_ADVERTISE_URL',
    help: 'where other Tocsin processes reach this one',
    parser: parse.baseUrl,
    modes: SERVICE,
  },
  zone: {
    flag: '--zone <name>',
    variable: 'TOCSIN_ZONE',
    help: 'where this process runs, so that its standbys are kept elsewhere',
    parser: parse.matching(/^[\w.:/-]{1,253}$/, 'up to 253 letters, digits and any of _ . : / -'),
    modes: SERVICE,
  },
  dataDir: {
    flag: '--data-dir <path>',
    variable: 'TOCSIN_DATA_DIR',
    help: 'directory for local state and the embedded log',
    parser: parse.text,
    default: { dev: '.tocsin', serve: 'tocsin-data', tool: 'tocsin-data' },
  },
  roles: {
    flag: '--roles <list>',
    variable: 'TOCSIN_ROLES',
    help: 'any of api, processor, dispatcher, audit',
    parser: parse.roles,
    default: 'all',
    modes: SERVICE,
  },
  workers: {
    flag: '--workers <count>',
    variable: 'TOCSIN_WORKERS',
    help: 'processes to run, or auto: one for each two cores and GiB',
    parser: {
      schema: z.literal('auto').or(WORKERS.schema),
      expected: `auto, or ${WORKERS.expected}`,
    },
    default: { dev: '1', serve: 'auto', tool: '1' },
    modes: SERVICE,
  },
  logLevel: {
    flag: '--log-level <level>',
    variable: 'TOCSIN_LOG_LEVEL',
    help: LOG_LEVELS.join(', '),
    parser: parse.oneOf(LOG_LEVELS),
    default: 'info',
  },
  logFormat: {
    flag: '--log-format <format>',
    variable: 'TOCSIN_LOG_FORMAT',
    help: LOG_FORMATS.join(' or '),
    parser: parse.oneOf(LOG_FORMATS),
    default: { dev: 'pretty', serve: 'json', tool: 'pretty' },
  },
  drainTimeout: {
    flag: '--drain-timeout <duration>',
    variable: 'TOCSIN_DRAIN_TIMEOUT',
    help: 'how long work under way may take to finish at shutdown',
    parser: parse.duration('0s', '1h'),
    default: '20s',
    modes: SERVICE,
  },

  embedded: {
    flag: '--embedded',
    variable: 'TOCSIN_EMBEDDED',
    help: 'keep the log in the data directory, for one process without Kafka',
    parser: parse.boolean,
  },
  kafka: {
    flag: '--kafka <brokers>',
    variable: 'TOCSIN_KAFKA',
    help: 'Kafka brokers, as HOST:PORT,HOST:PORT',
    parser: parse.brokers,
  },
  topicPrefix: {
    flag: '--topic-prefix <prefix>',
    variable: 'TOCSIN_TOPIC_PREFIX',
    help: 'start of every topic name and group id',
    parser: parse.matching(/^[\w.-]{1,200}$/, 'up to 200 letters, digits, "-", "_" and "."'),
    default: 'tocsin.',
  },
  partitions: {
    flag: '--partitions <count>',
    variable: 'TOCSIN_PARTITIONS',
    help: `of a new cluster; by default ${CLUSTER_PARTITION_COUNT}, or ${SMALL_PARTITION_COUNT} in dev and when embedded`,
    parser: parse.integer(1, 1024),
  },
  createTopics: {
    flag: '--no-create-topics',
    variable: 'TOCSIN_CREATE_TOPICS',
    help: 'expect the topics to exist already',
    parser: parse.boolean,
    default: 'true',
  },
  replicationFactor: {
    flag: '--replication-factor <count>',
    variable: 'TOCSIN_REPLICATION_FACTOR',
    help: 'for new topics; by default 3, or every broker if there are fewer',
    parser: parse.integer(1, 100),
  },
  sessionTimeout: {
    flag: '--session-timeout <duration>',
    variable: 'TOCSIN_SESSION_TIMEOUT',
    help: 'silence after which a process loses its partitions',
    parser: parse.duration('1s', '30m'),
    default: '6s',
    modes: SERVICE,
  },

  ...KAFKA_ACCESS_SETTINGS,
  ...REGISTRY_SETTINGS,
  ...ACCESS_SETTINGS,
  ...ARCHIVE_SETTINGS,
  ...TRACING_SETTINGS,
  ...REGION_SETTINGS,

  standbys: {
    flag: '--standbys <count>',
    variable: 'TOCSIN_STANDBYS',
    help: 'warm copies of each partition on other processors',
    parser: parse.integer(0, 8),
    default: '1',
    modes: SERVICE,
  },
  maxClockSkew: {
    flag: '--max-clock-skew <duration>',
    variable: 'TOCSIN_MAX_CLOCK_SKEW',
    help: "how far the processes' clocks may differ",
    // Two clocks that are off in opposite directions must leave some of a lease's start window.
    parser: parse.duration('50ms', '4s'),
    default: '1s',
    modes: SERVICE,
  },
  retention: {
    flag: '--retention <duration>',
    variable: 'TOCSIN_RETENTION',
    help: 'how long finished triggers and their idempotency keys are kept',
    parser: parse.duration('0s', MAX_RETENTION),
    default: '24h',
    modes: SERVICE,
  },
  deadLetterRetention: {
    flag: '--dead-letter-retention <duration>',
    variable: 'TOCSIN_DEAD_LETTER_RETENTION',
    help: 'how long dead letters are kept',
    parser: parse.duration('0s', MAX_RETENTION),
    default: '30d',
    modes: SERVICE,
  },
  historyRetention: {
    flag: '--history-retention <duration>',
    variable: 'TOCSIN_HISTORY_RETENTION',
    help: 'how long the journal is kept at least',
    parser: parse.duration('0s', MAX_RETENTION),
    default: '30d',
    modes: SERVICE,
  },
  snapshotMinSize: {
    flag: '--snapshot-min-size <size>',
    variable: 'TOCSIN_SNAPSHOT_MIN_SIZE',
    help: "least growth of a partition's journal between snapshots",
    parser: parse.size('1B', '1024GiB'),
    default: '64MiB',
    modes: SERVICE,
  },
  maxInFlight: {
    flag: '--max-in-flight <count>',
    variable: 'TOCSIN_MAX_IN_FLIGHT',
    help: 'attempts under way at once, per partition',
    parser: parse.integer(1, 100_000),
    default: '1000',
    modes: SERVICE,
  },
  maxTimers: {
    flag: '--max-timers <count>',
    variable: 'TOCSIN_MAX_TIMERS',
    help: 'timers held in memory, per partition',
    parser: parse.integer(1, 10_000_000),
    default: '20000',
    modes: SERVICE,
  },
} as const satisfies Record<string, Setting>;

export type SettingName = keyof typeof SETTINGS;
