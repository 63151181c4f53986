import {
  type ArchiveState,
  CONTROL_LIMITS,
  type ControlEvent,
  controlFormat,
  decodeControlRecord,
  NEWEST_FORMAT,
  OLDEST_FORMAT,
  type TopicsRecord,
} from '@tocsin/formats';
import {
  type Cursor,
  ifAvailable,
  type LogRecord,
  LogUnavailableError,
  OffsetOutOfRangeError,
  persist,
  recordsBetween,
} from '@tocsin/log';
import type { Context } from '@tocsin/runtime';
import { deferred, Notifier, OperatorError, within } from '@tocsin/system';
import { ControlLimitError, IntakeTopicError } from './errors';
import { type CallerState, type ControlState, type Effect, effectOf } from './fold';
import { paced } from './paced';
import type { Sealer } from './sealer';

export type ControlContext = Omit<Context, 'clockCheck'>;

const CATCH_UP_WITHIN_MS = 2000;
/** Anyone can cause a catch-up by showing an unknown key, so this caps what they cost the log. */
export const CATCH_UP_GAP_MS = 25;
const READ_BACK_WITHIN_MS = 5000;
const CHANGE_ID_BYTES = 12;
const ARCHIVE_ID_BYTES = 6;
const CHANGES: readonly Effect['type'][] = [
  'CallerChanged',
  'SealingKeysChanged',
  'ArchiveChanged',
  'DutyChanged',
  'FormatChanged',
  'TopicsChanged',
];

/** The control topic, folded into memory and kept up to date. It holds no secret in the clear. */
export class ControlTopic implements ControlState {
  isStandingDown = false;
  private readonly callerStates = new Map<string, CallerState>();
  private readonly boundTopics = new Map<string, string>();
  private usedKeyIds: readonly string[] = [];
  private archiveState: ArchiveState | undefined;
  private topicsRecord: TopicsRecord | undefined;
  private nextOffset = 0;
  private cursor: Cursor | undefined;
  private following: Promise<void> | undefined;
  private isStopped = false;
  private readonly advanced = new Notifier();
  private readonly awaited = new Map<string, (effect: Effect | undefined) => void>();
  private readonly readToEnd: () => Promise<boolean>;

  constructor(
    private readonly context: ControlContext,
    private readonly onEffect: (effect: Effect) => void = () => undefined,
  ) {
    this.readToEnd = paced(context.clock, CATCH_UP_GAP_MS, () => this.reachEnd());
  }

  get callers(): ReadonlyMap<string, CallerState> {
    return this.callerStates;
  }

  get intakeTopics(): ReadonlyMap<string, string> {
    return this.boundTopics;
  }

  get sealingKeyIds(): readonly string[] {
    return this.usedKeyIds;
  }

  get archive(): ArchiveState | undefined {
    return this.archiveState;
  }

  get format(): number {
    return this.context.format.version;
  }

  get topics(): TopicsRecord | undefined {
    return this.topicsRecord;
  }

  /** Reads to the end, waiting for the log for as long as it takes, and then follows. */
  async start(signal: AbortSignal): Promise<void> {
    const { clock, log, topics } = this.context;
    try {
      await persist(clock, signal, async () => {
        const range = [this.nextOffset, await log.endOffset(topics.control)] as const;
        for await (const record of recordsBetween(log, topics.control, range, signal)) {
          this.apply(record);
        }
      });
    } catch (error) {
      throw this.explained(error);
    }
    if (this.isStopped) return;
    this.cursor = log.follow(topics.control, this.nextOffset);
    this.following = this.follow(this.cursor).catch((error: unknown) => {
      this.context.fail(this.explained(error));
    });
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.cursor?.close();
    this.advanced.notify();
    for (const settle of this.awaited.values()) settle(undefined);
    await this.following;
  }

  /** Hears of every change made before the call. False if the log did not answer in time. */
  async catchUp(): Promise<boolean> {
    return (await within(this.context.clock, CATCH_UP_WITHIN_MS, this.readToEnd())) ?? false;
  }

  /** @throws LogUnavailableError */
  async requireCaughtUp(): Promise<void> {
    if (await this.catchUp()) return;
    throw new LogUnavailableError('The control topic could not be read to its end in time');
  }

  /**
   * Appends an event, unless it would change nothing, and gives the effect that it had at its place
   * in the log. Catch up first. There is one try, since a repeat could undo a newer change.
   *
   * @throws LogUnavailableError, after which the event may still take effect; ControlLimitError;
   * IntakeTopicError.
   */
  async submit(event: ControlEvent): Promise<Effect> {
    let effect = effectOf(this, event, CONTROL_LIMITS);
    if (effect.type === 'CallerChanged') this.expectNoOwnTopics(effect.after);
    if (CHANGES.includes(effect.type)) effect = await this.append(event);
    if (effect.type === 'TopicTaken') throw new IntakeTopicError(effect.topic, effect.holder);
    if (effect.type === 'OverLimit') throw new ControlLimitError(effect.limit);
    return effect;
  }

  /**
   * Records that values sealed under these keys are about to enter the log.
   *
   * @throws OperatorError if the sealer lacks a key that the cluster has used.
   */
  async useSealingKeys(
    keyIds: readonly string[],
    sealer: Sealer,
    signal: AbortSignal,
  ): Promise<void> {
    const event = { type: 'SealingKeysUsed', keyIds, heldKeyIds: sealer.heldKeyIds } as const;
    // This event only adds to a set, so a repeat is harmless.
    await persist(this.context.clock, signal, () => this.submit(event));
    sealer.requireKeys(this.usedKeyIds, 'This cluster');
  }

  /**
   * @returns The archive's id.
   * @throws LogUnavailableError, after which a repeat is harmless.
   */
  async switchArchive(isOn: boolean): Promise<string> {
    await this.requireCaughtUp();
    const archiveId = this.context.random.bytes(ARCHIVE_ID_BYTES).toString('hex');
    await this.submit({ type: 'ArchiveSwitched', archiveId, isOn });
    return this.archiveState?.archiveId ?? archiveId;
  }

  /**
   * Has every process write the newest format. One that does not know it stops when it hears of this.
   *
   * @throws LogUnavailableError, after which a repeat is harmless.
   */
  async raiseFormat(): Promise<void> {
    await this.submit({ type: 'FormatRaised', format: NEWEST_FORMAT });
    await this.recordTopics();
  }

  /**
   * Gives a new cluster the newest format, and records its topics. Every release writes to this topic
   * as it starts, so an empty one means a new cluster.
   */
  async initialize(signal: AbortSignal): Promise<void> {
    const isNew = this.nextOffset === 0;
    await persist(this.context.clock, signal, () =>
      isNew ? this.raiseFormat() : this.recordTopics(),
    );
  }

  /**
   * Records the topics that the log has open. Format 1 has no such event, so a cluster that began in
   * it has none until it is upgraded.
   *
   * @throws LogUnavailableError, after which a repeat is harmless.
   */
  async recordTopics({ isRepair = false } = {}): Promise<void> {
    const { format, log, topics } = this.context;
    if (format.version === OLDEST_FORMAT || (this.topicsRecord && !isRepair)) return;
    const [inbox, journal, control] = await log.describe(topics.internal);
    if (!inbox || !journal || !control)
      throw new LogUnavailableError('Kafka does not list every topic');
    const ids = {
      inbox: inbox.id ?? null,
      journal: journal.id ?? null,
      control: control.id ?? null,
    };
    await this.submit({ type: 'TopicsRecorded', partitions: topics.partitionCount, ids, isRepair });
  }

  private expectNoOwnTopics({ settings }: CallerState): void {
    const own = settings?.intakeTopics.find((topic) => this.context.topics.isOurs(topic));
    if (own !== undefined) throw new IntakeTopicError(own, null);
  }

  private async append(event: ControlEvent): Promise<Effect> {
    const { clock, format, log, random, topics } = this.context;
    const changeId = random.bytes(CHANGE_ID_BYTES).toString('base64url');
    const version = event.type === 'FormatRaised' ? NEWEST_FORMAT : format.version;
    const value = controlFormat.encode({ changeId, limits: CONTROL_LIMITS, event }, version);
    const applied = deferred<Effect | undefined>();
    this.awaited.set(changeId, applied.resolve);
    try {
      await log.append(topics.control, [{ value }]);
      const effect = await within(clock, READ_BACK_WITHIN_MS, applied.promise);
      if (effect) return effect;
      throw new LogUnavailableError('The change is in the log, but was not read back in time');
    } finally {
      this.awaited.delete(changeId);
    }
  }

  private async reachEnd(): Promise<boolean> {
    const { clock, log, topics } = this.context;
    const deadline = clock.monotonic() + CATCH_UP_WITHIN_MS;
    const end = this.isStopped ? undefined : await ifAvailable(log.endOffset(topics.control));
    if (end === undefined) return false;
    while (this.nextOffset < end) {
      const leftMs = deadline - clock.monotonic();
      if (leftMs <= 0 || this.isStopped) return false;
      await this.advanced.wait(clock, leftMs);
    }
    return true;
  }

  private async follow(cursor: Cursor): Promise<void> {
    for (let records = await cursor.next(); records.length > 0; records = await cursor.next()) {
      for (const record of records) this.apply(record);
      this.advanced.notify();
    }
  }

  private apply({ offset, value }: LogRecord): void {
    const record = decodeControlRecord(value);
    this.nextOffset = offset + 1;
    if (!record) {
      this.context.logger.warn({ offset }, 'Passed over a stray record in the control topic');
      return;
    }
    const effect = effectOf(this, record.event, record.limits);
    if (effect.type === 'CallerChanged') this.replace(effect.before, effect.after);
    if (effect.type === 'SealingKeysChanged') this.usedKeyIds = effect.keyIds;
    if (effect.type === 'ArchiveChanged') this.archiveState = effect.archive;
    if (effect.type === 'DutyChanged') this.isStandingDown = effect.isStandingDown;
    if (effect.type === 'FormatChanged') this.context.format.raiseTo(effect.format);
    if (effect.type === 'TopicsChanged') this.topicsRecord = effect.topics;
    this.onEffect(effect);
    this.awaited.get(record.changeId)?.(effect);
  }

  private replace(before: CallerState | undefined, after: CallerState): void {
    this.callerStates.set(after.caller, after);
    for (const topic of before?.settings?.intakeTopics ?? []) this.boundTopics.delete(topic);
    for (const topic of after.settings?.intakeTopics ?? []) {
      this.boundTopics.set(topic, after.caller);
    }
  }

  /** Reading on from what is left would bring revoked keys back, or lose callers. */
  private explained(error: unknown): unknown {
    if (!(error instanceof OffsetOutOfRangeError)) return error;
    return new OperatorError(
      `Records have been deleted from ${this.context.topics.control.topic}, which holds the callers ` +
        'and must be kept whole. Import a backup under a new --topic-prefix.',
    );
  }
}
