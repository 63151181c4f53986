import { refusalOfTopic } from '@tocsin/destinations';
import type { TopicTarget } from '@tocsin/domain';
import {
  type ForeignRecord,
  type ForeignTopics,
  LogUnavailableError,
  TopicRefusedError,
} from '@tocsin/log';
import { deferred, type Host, OperatorError, within } from '@tocsin/system';
import { type CallerDirectory, openTarget } from '../caller-directory';
import { CatchUps } from '../catch-ups';
import {
  failure,
  notTried,
  SEALED_HEADER,
  SETTINGS_CHANGED,
  SETTINGS_UNREAD,
  SHUTTING_DOWN,
  TOO_LATE,
  UNKNOWN_CALLER,
} from '../outcomes';
import type { Attempt, Sender, SendOutcome } from '../sender';
import { partitionOf } from './partition';
import { recordOf } from './record';

export interface TopicSenderOptions {
  /** These two are asked at every attempt, so a change takes effect at once. */
  readonly callers: Omit<CallerDirectory, 'signingSecrets'>;
  readonly isOurs: (topic: string) => boolean;
  readonly topics: Pick<ForeignTopics, 'partitionCount' | 'append'>;
}

interface PendingSend {
  readonly attempt: Attempt<TopicTarget>;
  readonly done: (outcome: SendOutcome) => void;
  /** When its record last left for a broker. */
  startedAt?: number;
}

/** Makes attempts by publishing to Kafka. The log puts records that are sent together in batches. */
export class TopicSender implements Sender<TopicTarget> {
  private readonly catchUps: CatchUps;
  private readonly inHand = new Set<PendingSend>();
  private readonly drained = deferred();
  private isClosing = false;

  constructor(
    private readonly options: TopicSenderOptions,
    private readonly host: Host,
  ) {
    this.catchUps = new CatchUps(options.callers, host);
  }

  send(attempt: Attempt<TopicTarget>, done: (outcome: SendOutcome) => void): void {
    if (this.isClosing) {
      done(notTried(SHUTTING_DOWN));
      return;
    }
    const pending = { attempt, done };
    this.inHand.add(pending);
    this.carryOut(pending)
      .then((outcome) => this.finish(pending, outcome))
      .catch((error: unknown) => {
        this.host.fail(error);
        this.finish(pending, notTried('the record could not be published'));
      });
  }

  async close(graceMs: number): Promise<void> {
    this.isClosing = true;
    this.catchUps.giveUp();
    for (const pending of this.inHand) {
      if (pending.startedAt === undefined) this.finish(pending, notTried(SHUTTING_DOWN));
    }
    if (this.inHand.size > 0) await within(this.host.clock, graceMs, this.drained.promise);
    for (const pending of this.inHand) this.finish(pending, notTried(SHUTTING_DOWN));
  }

  private async carryOut(pending: PendingSend): Promise<SendOutcome> {
    const { attempt } = pending;
    if (this.refusalOf(attempt)) {
      // It is not final yet: the API may have heard of a change that we have not.
      if (!(await this.catchUps.next())) return notTried(SETTINGS_UNREAD);
      const refusal = this.refusalOf(attempt);
      if (refusal) return this.isLate(attempt) ? notTried(TOO_LATE) : refusal;
    }
    const headers = openTarget(this.options.callers, attempt)?.headers;
    if (headers === undefined) return notTried(SEALED_HEADER);
    return this.publish(pending, recordOf(attempt, headers));
  }

  private async publish(pending: PendingSend, record: ForeignRecord): Promise<SendOutcome> {
    const { clock, random } = this.host;
    const { topics } = this.options;
    const { target } = pending.attempt.delivery;
    const { topic } = target;
    const askedAt = clock.now();
    const mayStart = (): boolean => {
      if (this.whyNotNow(pending) !== undefined) return false;
      pending.startedAt = clock.now();
      return true;
    };
    const timing = (): { startedAt: number; durationMs: number } => {
      const { startedAt = askedAt } = pending;
      return { startedAt, durationMs: Math.max(0, clock.now() - startedAt) };
    };
    try {
      const partition =
        target.partition ??
        partitionOf(record, target.partitioner, await topics.partitionCount(topic), random);
      const { offset } = await topics.append({ topic, partition }, [record], { mayStart });
      const response = Buffer.from(`{"partition":${partition},"offset":${offset}}`);
      const { startedAt, durationMs } = timing();
      const result = { startedAt, durationMs, statusCode: null, error: null, response };
      return { type: 'Tried', result, retryAfterMs: null };
    } catch (error) {
      if (error instanceof TopicRefusedError) {
        const { startedAt, durationMs } = timing();
        return failure(startedAt, error.message, durationMs);
      }
      if (!(error instanceof LogUnavailableError || error instanceof OperatorError)) throw error;
      return notTried(this.whyNotNow(pending) ?? error.message);
    }
  }

  private whyNotNow({ attempt }: PendingSend): string | undefined {
    if (this.isClosing) return SHUTTING_DOWN;
    if (this.isLate(attempt)) return TOO_LATE;
    return this.refusalOf(attempt) && SETTINGS_CHANGED;
  }

  private isLate({ startBy }: Attempt): boolean {
    return this.host.clock.now() > startBy;
  }

  private refusalOf({ caller, delivery }: Attempt<TopicTarget>): SendOutcome | undefined {
    const settings = this.options.callers.caller(caller);
    if (settings === undefined) return notTried(UNKNOWN_CALLER);
    const refusal = refusalOfTopic(delivery.target.topic, settings, this.options.isOurs);
    return refusal && failure(this.host.clock.now(), refusal.detail);
  }

  private finish(pending: PendingSend, outcome: SendOutcome): void {
    if (!this.inHand.delete(pending)) return;
    if (this.isClosing && this.inHand.size === 0) this.drained.resolve();
    pending.done(outcome);
  }
}
