import { refusalOfTopic } from '@tocsin/destinations';
import type { TopicTarget } from '@tocsin/domain';
import {
  type ForeignRecord,
  type ForeignTopics,
  LogUnavailableError,
  partitionForKey,
  TopicRefusedError,
} from '@tocsin/log';
import { deferred, type Host, OperatorError, within } from '@tocsin/system';
import { type CallerBook, openHeaders } from '../caller-book';
import { CatchUps } from '../catch-ups';
import {
  failure,
  notTried,
  SEALED_HEADER,
  SETTINGS_UNREAD,
  SHUTTING_DOWN,
  TOO_LATE,
  UNKNOWN_CALLER,
  SETTINGS_CHANGED,
} from '../outcomes';
import type { Attempt, Sender, SendOutcome } from '../sender';
import { recordOf } from './record';

export interface TopicSenderOptions {
  /** These two are asked at every attempt, so a change takes effect at once. */
  readonly callers: Omit<CallerBook, 'signingSecrets'>;
  readonly isOurs: (topic: string) => boolean;
  readonly topics: Pick<ForeignTopics, 'partitionCount' | 'append'>;
}

interface Errand {
  readonly attempt: Attempt<TopicTarget>;
  readonly done: (outcome: SendOutcome) => void;
  /** When its record last left for a broker. */
  startedAt?: number;
}

/** Makes attempts by publishing to Kafka. The log puts records that are sent together in batches. */
export class TopicSender implements Sender<TopicTarget> {
  private readonly catchUps: CatchUps;
  private readonly inHand = new Set<Errand>();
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
    const errand = { attempt, done };
    this.inHand.add(errand);
    this.carryOut(errand)
      .then((outcome) => this.finish(errand, outcome))
      .catch((error: unknown) => {
        this.host.fail(error);
        this.finish(errand, notTried('the record could not be published'));
      });
  }

  async close(graceMs: number): Promise<void> {
    this.isClosing = true;
    this.catchUps.giveUp();
    for (const errand of this.inHand) {
      if (errand.startedAt === undefined) this.finish(errand, notTried(SHUTTING_DOWN));
    }
    if (this.inHand.size > 0) await within(this.host.clock, graceMs, this.drained.promise);
    for (const errand of this.inHand) this.finish(errand, notTried(SHUTTING_DOWN));
  }

  private async carryOut(errand: Errand): Promise<SendOutcome> {
    const { attempt } = errand;
    if (this.refusalOf(attempt)) {
      // It is not final yet: the API may have heard of a change that we have not.
      const hasCaughtUp = await new Promise<boolean>((resolve) => this.catchUps.after(resolve));
      if (!hasCaughtUp) return notTried(SETTINGS_UNREAD);
      const refusal = this.refusalOf(attempt);
      if (refusal) return this.isLate(attempt) ? notTried(TOO_LATE) : refusal;
    }
    const headers = openHeaders(this.options.callers, attempt);
    if (headers === undefined) return notTried(SEALED_HEADER);
    return this.publish(errand, recordOf(attempt, headers));
  }

  private async publish(errand: Errand, record: ForeignRecord): Promise<SendOutcome> {
    const { clock, random } = this.host;
    const { topics } = this.options;
    const { topic } = errand.attempt.delivery.target;
    const askedAt = clock.now();
    const mayStart = (): boolean => {
      if (this.whyNotNow(errand) !== undefined) return false;
      errand.startedAt = clock.now();
      return true;
    };
    const timing = (): { startedAt: number; durationMs: number } => {
      const { startedAt = askedAt } = errand;
      return { startedAt, durationMs: Math.max(0, clock.now() - startedAt) };
    };
    try {
      const count = await topics.partitionCount(topic);
      const partition = record.key
        ? partitionForKey(record.key, count)
        : Math.floor(random.fraction() * count);
      const { offset } = await topics.append({ topic, partition }, [record], { mayStart });
      const response = Buffer.from(`{"partition":${partition},"offset":${offset}}`);
      const result = { ...timing(), statusCode: null, error: null, response };
      return { type: 'Tried', result, retryAfterMs: null };
    } catch (error) {
      if (error instanceof TopicRefusedError) {
        const { startedAt, durationMs } = timing();
        return failure(startedAt, error.message, durationMs);
      }
      if (!(error instanceof LogUnavailableError || error instanceof OperatorError)) throw error;
      return notTried(this.whyNotNow(errand) ?? error.message);
    }
  }

  private whyNotNow({ attempt }: Errand): string | undefined {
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

  private finish(errand: Errand, outcome: SendOutcome): void {
    if (!this.inHand.delete(errand)) return;
    if (this.isClosing && this.inHand.size === 0) this.drained.resolve();
    errand.done(outcome);
  }
}
