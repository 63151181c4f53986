import type {
  CallerSettings,
  NoticeSettings,
  QueueSettings,
  SealedCredential,
} from '@tocsin/domain';

export interface StoredKey {
  readonly keyId: string;
  readonly hash: string;
  readonly createdAt: number;
  readonly label: string | null;
}

/** Says which file for `apply` a resource belongs to. */
export interface OwnerLabel {
  /** Such as `queue/mail`. */
  readonly resource: string;
  readonly owner: string;
}

/** The signing secret that was replaced last. It signs too, until a set time. */
export interface RetiringSecret {
  /** Null stands for the configured caller's secret, which is never in the log. */
  readonly sealed: string | null;
  readonly until: number;
}

/** All that the log says of one caller, but its credentials. Null is where the configured caller shows through. */
export interface CallerRecord {
  readonly caller: string;
  readonly settings: CallerSettings | null;
  readonly keys: readonly StoredKey[];
  /** Sealed. */
  readonly secret: string | null;
  readonly retiring: RetiringSecret | null;
  readonly queues: readonly { readonly name: string; readonly settings: QueueSettings }[];
  readonly notices: NoticeSettings | null;
  readonly labels: readonly OwnerLabel[];
}

export interface CallerConfigured {
  readonly type: 'CallerConfigured';
  readonly caller: string;
  readonly settings: CallerSettings;
  /** Sealed. It counts only if the caller has no secret yet, so racing creations leave one. */
  readonly firstSecret: string | null;
}

export interface KeyIssued {
  readonly type: 'KeyIssued';
  readonly caller: string;
  readonly key: StoredKey;
}

export interface KeyRevoked {
  readonly type: 'KeyRevoked';
  readonly caller: string;
  readonly keyId: string;
}

export interface SigningSecretRotated {
  readonly type: 'SigningSecretRotated';
  readonly caller: string;
  readonly sealed: string;
  readonly overlapUntil: number;
}

/** Only `fields` are taken from `values`, so racing changes to different fields both hold. */
export interface QueueConfigured {
  readonly type: 'QueueConfigured';
  readonly caller: string;
  readonly queue: string;
  readonly fields: readonly (keyof QueueSettings)[];
  readonly values: QueueSettings;
}

export interface CredentialPut {
  readonly type: 'CredentialPut';
  readonly caller: string;
  readonly credential: SealedCredential;
}

export interface CredentialDeleted {
  readonly type: 'CredentialDeleted';
  readonly caller: string;
  readonly name: string;
}

export interface NoticesConfigured {
  readonly type: 'NoticesConfigured';
  readonly caller: string;
  readonly notices: NoticeSettings | null;
}

/** From now on, exactly these of the caller's resources have this owner. */
export interface ResourcesLabelled {
  readonly type: 'ResourcesLabelled';
  readonly caller: string;
  readonly owner: string;
  readonly resources: readonly string[];
}

export interface CallerDeleted {
  readonly type: 'CallerDeleted';
  readonly caller: string;
}

export interface CallerImported extends CallerRecord {
  readonly type: 'CallerImported';
}

/** From here on, the log may hold values that only these keys open. */
export interface SealingKeysUsed {
  readonly type: 'SealingKeysUsed';
  readonly keyIds: readonly string[];
  readonly heldKeyIds: readonly string[];
}

export interface ArchiveState {
  /** Tells this log's files from those of any other. The first stays for good. */
  readonly archiveId: string;
  /** While it is on, the journal is not trimmed past the archive. */
  readonly isOn: boolean;
}

export interface ArchiveSwitched extends ArchiveState {
  readonly type: 'ArchiveSwitched';
}

/** Whether this region leaves its global schedules to the others. */
export interface DutySwitched {
  readonly type: 'DutySwitched';
  readonly isStandingDown: boolean;
}

/** From here on, writers use this stored format. It is itself written in that format. */
export interface FormatRaised {
  readonly type: 'FormatRaised';
  readonly format: number;
}

/** The internal topics that a cluster has, by which a process knows them again. */
export interface TopicsRecord {
  /** How many partitions are in use. An operator may have added more. */
  readonly partitions: number;
  /** Null where the log has no ids. */
  readonly ids: Readonly<Record<'inbox' | 'journal' | 'control', string | null>>;
}

/** Only the first counts, and any that a repair wrote. */
export interface TopicsRecorded extends TopicsRecord {
  readonly type: 'TopicsRecorded';
  readonly isRepair: boolean;
}

export type CallerEvent =
  | CallerConfigured
  | KeyIssued
  | KeyRevoked
  | SigningSecretRotated
  | QueueConfigured
  | CredentialPut
  | CredentialDeleted
  | NoticesConfigured
  | ResourcesLabelled
  | CallerDeleted
  | CallerImported;

export type ControlEvent =
  CallerEvent | SealingKeysUsed | ArchiveSwitched | DutySwitched | FormatRaised | TopicsRecorded;

export interface ControlLimits {
  readonly callers: number;
  readonly keysPerCaller: number;
  /** Those with settings. Any number of others can be named by triggers. */
  readonly queuesPerCaller: number;
  readonly credentialsPerCaller: number;
}

/** Every process holds all of this in memory. */
export const CONTROL_LIMITS: ControlLimits = {
  callers: 10_000,
  keysPerCaller: 20,
  queuesPerCaller: 1000,
  credentialsPerCaller: 100,
};

/** Of one caller. It is above the sum of the limits on what can have a label. */
export const MAX_OWNER_LABELS = 2000;
