import type { CallerSettings, NoticeSettings, QueueSettings } from '@tocsin/domain';
import type { FormatVersion, OwnerLabel } from '@tocsin/formats';
import type { CredentialStore } from './credential-store';
import type { Sealer } from './sealer';

export interface KeyInfo {
  readonly keyId: string;
  readonly createdAt: number;
  readonly label: string | null;
}

export interface IssuedKey {
  readonly keyId: string;
  /** Only its hash is kept, so this is the one time that it is seen. */
  readonly apiKey: string;
}

/**
 * What the API needs. Reads are from memory, as far as this process has heard.
 *
 * A write resolves once this process has applied it. It rejects with `LogUnavailableError`, after
 * which it may still take effect; with `ControlLimitError`; or with `UnknownCallerError`, in place
 * of which `putCaller` has `IntakeTopicError`.
 */
export interface CallerAdmin {
  /** The stored format that the cluster writes. */
  readonly format: FormatVersion;
  readonly credentials: Omit<CredentialStore, 'open'>;
  readonly sealer: Pick<Sealer, 'sign' | 'hasSigned'>;
  /** Hears of every change made before the call. False if the log did not answer in time. */
  catchUp(): Promise<boolean>;
  caller(caller: string): CallerSettings | undefined;
  /** Sorted. */
  callers(): string[];
  callerOfKey(apiKey: string): string | undefined;
  /** Oldest first. The configured caller's own key is not among them, and cannot be revoked. */
  keys(caller: string): KeyInfo[];
  /** Newest first: two during a rotation. */
  signingSecrets(caller: string): readonly string[];
  queue(caller: string, queue: string): QueueSettings;
  /** Those that are not `OPEN_QUEUE`. */
  queues(caller: string): ReadonlyMap<string, QueueSettings>;
  /** The caller of each bound topic. It is a live view. */
  intakeTopics(): ReadonlyMap<string, string>;
  /** Tocsin's own topics, and those bound to any caller. No trigger may publish to one. */
  isOurTopic(topic: string): boolean;
  /** Calls the listener after each change, until the returned function is called. */
  subscribe(listener: () => void): () => void;
  sealHeader(caller: string, value: string): string;
  openHeader(caller: string, sealed: string): string | undefined;
  /** The id of one of the caller's keys, if this is one. */
  keyIdOf(caller: string, apiKey: string): string | undefined;
  notices(caller: string): NoticeSettings | undefined;
  labels(caller: string): readonly OwnerLabel[];
  /** Whether it comes from this process's settings. */
  isConfigured(caller: string): boolean;

  /** To the newest. Any process that does not know that format stops. */
  raiseFormat(): Promise<void>;
  putCaller(caller: string, settings: CallerSettings): Promise<{ created: boolean }>;
  /** Whether this region leaves its global schedules to the others. */
  readonly isStandingDown: boolean;
  standDown(isStandingDown: boolean): Promise<void>;
  deleteCaller(caller: string): Promise<void>;
  /** Null turns them off. */
  configureNotices(caller: string, notices: NoticeSettings | null): Promise<void>;
  /** From now on, exactly these of the caller's resources have this owner. */
  label(caller: string, owner: string, resources: readonly string[]): Promise<void>;
  /** The key is a new random one, unless it is supplied. */
  issueKey(caller: string, label?: string | null, supplied?: string): Promise<IssuedKey>;
  /** False if the caller has no such key. */
  revokeKey(caller: string, keyId: string): Promise<boolean>;
  /** The secret that it replaces signs too for `overlapMs`. One older than that stops at once. */
  rotateSigningSecret(caller: string, overlapMs: number, supplied?: string): Promise<string>;
  configureQueue(
    caller: string,
    queue: string,
    patch: Partial<QueueSettings>,
  ): Promise<QueueSettings>;
}
