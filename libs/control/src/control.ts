import { hash } from 'node:crypto';
import {
  type CallerSettings,
  type NoticeSettings,
  OPEN_QUEUE,
  type Policies,
  type QueueSettings,
} from '@tocsin/domain';
import type { CallerEvent, FormatVersion, OwnerLabel } from '@tocsin/formats';
import type { CallerAdmin, IssuedKey, KeyInfo } from './caller-admin';
import { type ControlContext, ControlTopic } from './control-topic';
import { CredentialStore } from './credential-store';
import { UnknownCallerError } from './errors';
import type { CallerState, Effect } from './fold';
import type { Sealer } from './sealer';

/** A caller from the process's settings. Events overlay it, and its secrets stay out of the log. */
export interface ConfiguredCaller {
  readonly id: string;
  readonly apiKey?: string | undefined;
  readonly signingSecret?: string | undefined;
  readonly settings: CallerSettings;
}

export interface ControlOptions {
  readonly sealer: Sealer;
  readonly configured?: ConfiguredCaller | undefined;
}

interface OpenedSecrets {
  readonly duringOverlap: readonly string[];
  readonly overlapUntil: number;
  readonly afterwards: readonly string[];
}

const API_KEY_BYTES = 32;
const KEY_ID_BYTES = 8;
const SIGNING_SECRET_BYTES = 32;
const QUEUE_FIELDS = ['ratePerSecond', 'concurrency', 'paused'] as const;
const NO_QUEUES: ReadonlyMap<string, QueueSettings> = new Map();

/** Keys are random, so a fast hash is enough, and the timing of a look-up by it tells nothing. */
const hashOf = (apiKey: string): string => hash('sha256', apiKey);

/** Callers, their keys and secrets, and queue settings, as the control topic has them. */
export class Control implements Policies, CallerAdmin {
  readonly credentials: CredentialStore;
  readonly sealer: Sealer;
  private readonly topic: ControlTopic;
  private readonly configured: ConfiguredCaller | undefined;
  private readonly callerOfHash = new Map<string, string>();
  private readonly openedSecrets = new Map<string, OpenedSecrets>();
  private readonly listeners = new Set<() => void>();
  private isStarted = false;

  constructor(
    private readonly context: ControlContext,
    { sealer, configured }: ControlOptions,
  ) {
    this.topic = new ControlTopic(context, (effect) => this.hear(effect));
    this.sealer = sealer;
    this.credentials = new CredentialStore(this.topic, sealer, context.clock);
    this.configured = configured;
    if (configured?.apiKey !== undefined) {
      this.callerOfHash.set(hashOf(configured.apiKey), configured.id);
    }
  }

  /**
   * Reads the topic to its end, and then follows it. Call `stop` even if this rejects.
   *
   * @throws OperatorError if the cluster has used a secret that the sealer lacks.
   */
  async start(signal: AbortSignal): Promise<void> {
    await this.topic.start(signal);
    await this.topic.initialize(signal);
    await this.topic.useSealingKeys([this.sealer.keyId], this.sealer, signal);
    this.isStarted = true;
  }

  stop(): Promise<void> {
    return this.topic.stop();
  }

  catchUp(): Promise<boolean> {
    return this.topic.catchUp();
  }

  get format(): FormatVersion {
    return this.context.format.version;
  }

  raiseFormat(): Promise<void> {
    return this.topic.raiseFormat();
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  caller(caller: string): CallerSettings | undefined {
    return this.topic.callers.get(caller)?.settings ?? this.baseOf(caller)?.settings;
  }

  callers(): string[] {
    const ids = new Set(this.topic.callers.keys());
    if (this.configured) ids.add(this.configured.id);
    return [...ids].filter((id) => this.caller(id)).sort();
  }

  queue(caller: string, queue: string): QueueSettings {
    return this.queues(caller).get(queue) ?? OPEN_QUEUE;
  }

  queues(caller: string): ReadonlyMap<string, QueueSettings> {
    return this.topic.callers.get(caller)?.queues ?? NO_QUEUES;
  }

  intakeTopics(): ReadonlyMap<string, string> {
    return this.topic.intakeTopics;
  }

  isOurTopic(topic: string): boolean {
    return this.context.topics.isOurs(topic) || this.topic.intakeTopics.has(topic);
  }

  callerOfKey(apiKey: string): string | undefined {
    const caller = this.callerOfHash.get(hashOf(apiKey));
    // Keys can outlast a caller that was only ever configured.
    return caller !== undefined && this.caller(caller) ? caller : undefined;
  }

  keys(caller: string): KeyInfo[] {
    const keys = this.topic.callers.get(caller)?.keys ?? [];
    return keys.map(({ keyId, createdAt, label }) => ({ keyId, createdAt, label }));
  }

  keyIdOf(caller: string, apiKey: string): string | undefined {
    const wanted = hashOf(apiKey);
    return this.topic.callers.get(caller)?.keys.find((key) => key.hash === wanted)?.keyId;
  }

  notices(caller: string): NoticeSettings | undefined {
    return this.topic.callers.get(caller)?.notices ?? undefined;
  }

  labels(caller: string): readonly OwnerLabel[] {
    return this.topic.callers.get(caller)?.labels ?? [];
  }

  isConfigured(caller: string): boolean {
    return caller === this.configured?.id;
  }

  signingSecrets(caller: string): readonly string[] {
    if (!this.caller(caller)) return [];
    const opened = this.openedSecrets.get(caller) ?? this.openSecrets(caller);
    const isOverlapping = this.context.clock.now() < opened.overlapUntil;
    return isOverlapping ? opened.duringOverlap : opened.afterwards;
  }

  sealHeader(caller: string, value: string): string {
    return this.sealer.seal('header', caller, value);
  }

  openHeader(caller: string, sealed: string): string | undefined {
    return this.sealer.open('header', caller, sealed);
  }

  async putCaller(caller: string, settings: CallerSettings): Promise<{ created: boolean }> {
    await this.topic.requireCaughtUp();
    const isConfigured = this.isConfigured(caller);
    const hasSecret = isConfigured || typeof this.topic.callers.get(caller)?.secret === 'string';
    const firstSecret = hasSecret ? null : this.newSecret(caller).sealed;
    const event = { type: 'CallerConfigured', caller, settings, firstSecret } as const;
    const effect = await this.topic.submit(event);
    return {
      created: !isConfigured && effect.type === 'CallerChanged' && !effect.before?.settings,
    };
  }

  deleteCaller(caller: string): Promise<void> {
    return this.change({ type: 'CallerDeleted', caller });
  }

  configureNotices(caller: string, notices: NoticeSettings | null): Promise<void> {
    return this.change({ type: 'NoticesConfigured', caller, notices });
  }

  label(caller: string, owner: string, resources: readonly string[]): Promise<void> {
    return this.change({ type: 'ResourcesLabelled', caller, owner, resources });
  }

  async issueKey(
    caller: string,
    label: string | null = null,
    supplied?: string,
  ): Promise<IssuedKey> {
    await this.requireCaller(caller);
    const { clock, random } = this.context;
    const apiKey = supplied ?? `tk_${random.bytes(API_KEY_BYTES).toString('hex')}`;
    const keyId = `key_${random.bytes(KEY_ID_BYTES).toString('hex')}`;
    const key = { keyId, hash: hashOf(apiKey), createdAt: clock.now(), label };
    await this.topic.submit({ type: 'KeyIssued', caller, key });
    return { keyId, apiKey };
  }

  async revokeKey(caller: string, keyId: string): Promise<boolean> {
    await this.requireCaller(caller);
    const effect = await this.topic.submit({ type: 'KeyRevoked', caller, keyId });
    return effect.type === 'CallerChanged';
  }

  async rotateSigningSecret(caller: string, overlapMs: number, supplied?: string): Promise<string> {
    await this.requireCaller(caller);
    const { secret, sealed } = this.newSecret(caller, supplied);
    // With no overlap the old secret may have leaked, and must not sign where a clock is behind.
    const overlapUntil = overlapMs > 0 ? this.context.clock.now() + Math.ceil(overlapMs) : 0;
    await this.topic.submit({ type: 'SigningSecretRotated', caller, sealed, overlapUntil });
    return secret;
  }

  async configureQueue(
    caller: string,
    queue: string,
    patch: Partial<QueueSettings>,
  ): Promise<QueueSettings> {
    await this.requireCaller(caller);
    const fields = QUEUE_FIELDS.filter((field) => patch[field] !== undefined);
    const { ratePerSecond = null, concurrency = null, paused = false } = patch;
    const values = { ratePerSecond, concurrency, paused };
    const event = { type: 'QueueConfigured', caller, queue, fields, values } as const;
    const effect = await this.topic.submit(event);
    if (effect.type !== 'CallerChanged') return this.queue(caller, queue);
    return effect.after.queues.get(queue) ?? OPEN_QUEUE;
  }

  /** @throws LogUnavailableError, since a stale no would let the journal be trimmed. */
  async hasArchive(): Promise<boolean> {
    await this.topic.requireCaughtUp();
    return this.topic.archive?.isOn ?? false;
  }

  /** Has every processor keep the journal for the archive, and gives the archive's id. */
  keepForArchive(): Promise<string> {
    return this.topic.switchArchive(true);
  }

  get isStandingDown(): boolean {
    return this.topic.isStandingDown;
  }

  async standDown(isStandingDown: boolean): Promise<void> {
    await this.topic.submit({ type: 'DutySwitched', isStandingDown });
  }

  private async change(event: CallerEvent): Promise<void> {
    await this.requireCaller(event.caller);
    await this.topic.submit(event);
  }

  private async requireCaller(caller: string): Promise<void> {
    await this.topic.requireCaughtUp();
    if (!this.caller(caller)) throw new UnknownCallerError(caller);
  }

  private baseOf(caller: string): ConfiguredCaller | undefined {
    return caller === this.configured?.id ? this.configured : undefined;
  }

  private newSecret(caller: string, supplied?: string): { secret: string; sealed: string } {
    const secret =
      supplied ?? `whsec_${this.context.random.bytes(SIGNING_SECRET_BYTES).toString('base64')}`;
    return { secret, sealed: this.sealer.seal('signing-secret', caller, secret) };
  }

  private openSecrets(caller: string): OpenedSecrets {
    const open = (sealed: string | null): string[] => {
      const secret =
        sealed === null
          ? this.baseOf(caller)?.signingSecret
          : this.sealer.open('signing-secret', caller, sealed);
      return secret === undefined ? [] : [secret];
    };
    const { secret = null, retiring } = this.topic.callers.get(caller) ?? {};
    const afterwards = open(secret);
    // The old secret never stands in for a new one that will not open: it would read as the newest.
    const older = retiring && afterwards.length > 0 ? open(retiring.sealed) : [];
    const duringOverlap = [...afterwards, ...older];
    const opened = { duringOverlap, overlapUntil: retiring?.until ?? 0, afterwards };
    this.openedSecrets.set(caller, opened);
    return opened;
  }

  private hear(effect: Effect): void {
    if (effect.type === 'SealingKeysChanged') this.reportMissingKeys(effect.keyIds);
    if (effect.type === 'FormatChanged' && this.isStarted) {
      this.context.logger.info({ format: effect.format }, 'The stored format has been raised');
    }
    if (effect.type !== 'CallerChanged') return;
    this.reindex(effect.before, effect.after);
    for (const listener of [...this.listeners]) listener();
  }

  private reindex(before: CallerState | undefined, after: CallerState): void {
    if (before?.secret !== after.secret) this.openedSecrets.delete(after.caller);
    if (before?.keys === after.keys) return;
    for (const key of before?.keys ?? []) this.callerOfHash.delete(key.hash);
    for (const key of after.keys) this.callerOfHash.set(key.hash, after.caller);
  }

  /** Stopping would let one restarted process take down all the others. */
  private reportMissingKeys(keyIds: readonly string[]): void {
    const missing = keyIds.filter((keyId) => !this.sealer.heldKeyIds.includes(keyId));
    if (!this.isStarted || missing.length === 0) return;
    this.context.logger.error(
      { missing },
      'Another process seals with a cluster secret that this one lacks; restart this one with it',
    );
  }
}
