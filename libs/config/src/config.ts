import type { CallerSettings } from '@tocsin/domain';
import type { KafkaSettings } from '@tocsin/log';
import type { RegistrySettings } from '@tocsin/public-topics';

/** `tool` is for commands that use the log and serve nothing, such as `export`. */
export type Mode = 'dev' | 'serve' | 'tool';

export const ROLES = ['api', 'processor', 'dispatcher', 'audit'] as const;
export type Role = (typeof ROLES)[number];

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;
export const LOG_FORMATS = ['json', 'pretty'] as const;

/** A process needs only the secrets that its roles use, so either of them can be absent. */
export interface CallerConfig {
  readonly id: string;
  /** Present in `dev`, and wherever the api role runs. */
  readonly apiKey: string | undefined;
  /** Present in `dev`, and wherever the dispatcher role runs. */
  readonly signingSecret: string | undefined;
  readonly settings: CallerSettings;
}

export interface JwtConfig {
  readonly issuer: string;
  readonly audience: string;
  /** Of a list, the first claim that a token has counts. */
  readonly callerClaim: string | readonly string[];
  /** By subject. Undefined means that a subject is a caller's id. */
  readonly callers?: ReadonlyMap<string, string>;
  /** A public key is PEM, or a JWK as JSON text. */
  readonly keys:
    | { readonly jwksUrl: string; readonly caFile?: string; readonly tokenFile?: string }
    | { readonly publicKey: string }
    | { readonly secret: string };
}

export interface BucketConfig {
  readonly name: string;
  /** The folders in the bucket that lead to the archive. */
  readonly prefix: readonly string[];
  /** Undefined means Amazon's. */
  readonly endpoint: string | undefined;
  readonly region: string;
  /** Undefined leaves them to AWS's credential chain. */
  readonly credentials:
    | {
        readonly accessKeyId: string;
        readonly secretAccessKey: string;
        readonly sessionToken: string | undefined;
      }
    | undefined;
}

export interface ArchiveConfig {
  /** A directory's path is absolute. */
  readonly store: { readonly directory: string } | { readonly bucket: BucketConfig };
  readonly intervalMs: number;
  readonly withPayloads: boolean;
}

export interface RegionsConfig {
  /** Of this region. */
  readonly name: string;
  /** The URL of each other region's API, with no slash at its end. */
  readonly peers: ReadonlyMap<string, string>;
  readonly timeoutMs: number;
  readonly secret: string;
}

export interface Config {
  readonly mode: Mode;
  readonly http: {
    /** 0 asks for any free port. */
    readonly port: number;
    readonly host: string;
    readonly advertiseHost: string | undefined;
    /** Has no slash at its end. */
    readonly advertiseUrl: string | undefined;
  };
  /** An absolute path. */
  readonly dataDir: string;
  readonly roles: ReadonlySet<Role>;
  /** Processes that each run all of the roles. */
  readonly workers: number;
  /** Undefined means the embedded log. */
  readonly kafka: KafkaSettings | undefined;
  /** Undefined means that the public topics are JSON. */
  readonly schemaRegistry: RegistrySettings | undefined;
  /** Undefined also in a process without the audit role. */
  readonly archive: ArchiveConfig | undefined;
  readonly topicPrefix: string;
  /** For a cluster that is new. */
  readonly partitions: number;
  /** Undefined if `--partitions` was left to its default. */
  readonly statedPartitions: number | undefined;
  readonly adminKey: string | undefined;
  /** Authenticates calls between processes. */
  readonly clusterSecret: string;
  /** New values are sealed under the current secret. The others only open. */
  readonly sealingSecrets: { readonly current: string; readonly previous: readonly string[] };
  readonly caller: CallerConfig | undefined;
  /** One for each issuer. With none, only API keys are accepted. */
  readonly jwt: readonly JwtConfig[];
  /** Undefined means that no spans are made. */
  readonly tracing: { readonly endpoint: string; readonly sampleRatio: number } | undefined;
  /** PEM certificates, trusted for receivers besides Node's own. */
  readonly webhookCa: string | undefined;
  /** An http URL, which may hold a password. */
  readonly webhookProxy: string | undefined;
  readonly logLevel: (typeof LOG_LEVELS)[number];
  readonly logFormat: (typeof LOG_FORMATS)[number];
  readonly standbys: number;
  readonly zone: string | undefined;
  /** Undefined if this cluster is no region. */
  readonly regions: RegionsConfig | undefined;
  readonly maxClockSkewMs: number;
  /** For finished triggers and their idempotency keys. */
  readonly retentionMs: number;
  readonly deadLetterRetentionMs: number;
  /** The journal is kept at least this long. */
  readonly historyRetentionMs: number;
  readonly snapshotMinBytes: number;
  /** Per partition. */
  readonly maxInFlight: number;
  /** Held in memory, per partition. */
  readonly maxTimers: number;
  readonly drainTimeoutMs: number;
}
